#include "sweep/kernel_use.hpp"

#include <regex>
#include <span>

namespace warpsweep {
namespace {

using Phrase = std::span<const std::string>;

std::string text_of(Phrase code) { return join({code.begin(), code.end()}, ""); }

// Leaves out a cast to an integer that ends the tokens so far, and returns whether there was one.
bool drop_cast(Strings& tokens, std::string_view next) {
  static const Strings integers = split("int unsigned long size_t std : int64_t uint64_t uint32_t");
  auto first = tokens.end();
  while (first != tokens.begin() && contains(integers, *(first - 1))) --first;
  while (first != tokens.end() && *first == ":") ++first;
  if (first == tokens.end() || first == tokens.begin()) return false;
  const bool is_in_brackets =
      next == ")" && *(first - 1) == "(" && (first - 1 == tokens.begin() || *(first - 2) != "sizeof");
  const bool is_named = next == ">" && first - tokens.begin() > 1 && *(first - 2) == "static_cast";
  if (is_in_brackets || is_named || next == "(")
    tokens.erase(first - (is_named ? 2 : is_in_brackets ? 1 : 0), tokens.end());
  return is_in_brackets || is_named;
}

// An operator of two characters is one token here, and casts to integers are left out.
Strings simple_tokens(std::string_view body) {
  static const std::regex braced_cast(R"(\b(size_t|int|unsigned|u?int\d\d_t)\{([^{};]{1,200})\})");
  static const Strings pairs = split("<= >= == != << >> && || += -= *= /= |= &= ^= ++ -- ->");
  const std::string code = std::regex_replace(std::string(body), braced_cast, "($2)");
  Strings tokens;
  for (const std::string_view token : tokens_of(code)) {
    if (!tokens.empty() && contains(pairs, tokens.back() + std::string(token))) {
      tokens.back() += token;
    } else if (!drop_cast(tokens, token)) {
      tokens.emplace_back(token);
    }
  }
  return tokens;
}

int depth_change(std::string_view token) {
  return token == "(" || token == "[" ? 1 : token == ")" || token == "]" ? -1 : 0;
}

// The number of tokens up to an operator that binds less tightly than arithmetic, or up to the end of their
// brackets.
std::size_t operand_length(auto&& tokens, int direction = 1) {
  static const Strings ends = split("; , ? : = && || < > <= >= == != { } return");
  int depth = 0;
  return static_cast<std::size_t>(
      std::ranges::distance(tokens.begin(), std::ranges::find_if(tokens, [&](const std::string& token) {
                              depth += direction * depth_change(token);
                              return depth < 0 || (depth == 0 && contains(ends, token));
                            })));
}

Phrase operand_after(Phrase code, std::size_t at) {
  return code.subspan(at + 1, operand_length(code.subspan(at + 1)));
}
Phrase operand_before(Phrase code, std::size_t at) {
  return code.first(at).last(operand_length(std::views::reverse(code.first(at)), -1));
}

Phrase without_brackets(Phrase code) {
  while (code.size() > 2 && code.front() == "(" && operand_after(code, 0).size() == code.size() - 2)
    code = code.subspan(1, code.size() - 2);
  return code;
}

std::vector<Phrase> split_at(Phrase code, std::string_view sign) {
  code = without_brackets(code);
  std::vector<Phrase> parts;
  int depth = 0;
  std::size_t start = 0;
  for (std::size_t i = 0; i <= code.size(); ++i) {
    depth += i < code.size() ? depth_change(code[i]) : 0;
    if (i < code.size() && (depth != 0 || code[i] != sign)) continue;
    parts.push_back(without_brackets(code.subspan(start, i - start)));
    start = i + 1;
  }
  return parts;
}

class BodyReader {
 public:
  BodyReader(const SourceKernel& kernel, Strings constants)
      : tokens_(simple_tokens(kernel.body)), constants_(std::move(constants)) {
    for (std::size_t i = 1; i < tokens_.size(); ++i) {
      if (tokens_[i] == "=" && is_identifier(tokens_[i - 1]))
        values_.emplace(tokens_[i - 1], operand_after(tokens_, i));
    }
    for (std::size_t i = 1; i < tokens_.size(); ++i) {
      if (tokens_[i] == "<" || tokens_[i] == ">=")
        add_bound(operand_before(tokens_, i), operand_after(tokens_, i));
      if (tokens_[i] == ">" || tokens_[i] == "<=")
        add_bound(operand_after(tokens_, i), operand_before(tokens_, i));
    }
  }

  KernelUse::Pointer pointer(const std::string& name) const {
    KernelUse::Pointer use;
    std::set<Strings> shapes;
    for (std::size_t i = 1; i + 1 < tokens_.size(); ++i) {
      if (tokens_[i] != name) continue;
      const bool has_address_taken = tokens_[i - 1] == "&";
      const std::size_t start = i - (has_address_taken ? 1 : 0);
      const bool is_in_atomic =
          start >= 2 && tokens_[start - 1] == "(" && tokens_[start - 2].starts_with("atomic");
      const bool is_indexed = tokens_[i + 1] == "[";
      const bool is_first = (is_in_atomic && tokens_[i + 1] == ",") || (tokens_[i - 1] == "*" && !is_indexed);
      const Phrase index = is_indexed ? inside_brackets(i + 1) : Phrase();
      if (!is_in_atomic && (has_address_taken || (!is_indexed && !is_first))) use.escapes = true;
      if (is_bound_to_reference(i)) use.escapes = true;
      if (is_in_atomic) use.atomic = tokens_[start - 2];
      note_access(i + (is_indexed ? index.size() + 3 : 1), use);
      if (!is_guarded_neighbour(index))
        shapes.insert(is_first || text_of(index) == "0" ? Strings{"1"} : shape_of(index));
    }
    if (shapes.size() > 1) shapes.erase({"1"});
    if (shapes.size() == 1 && !use.escapes) use.shape = *shapes.begin();
    return use;
  }

  // Each index of a block must be part of the usual global index, and that must have a bound.
  void read_geometry(KernelUse& use) const {
    for (const std::string axis : {".x", ".y", ".z"}) {
      const auto uses = std::ranges::count(tokens_, "blockIdx" + axis);
      if (uses == 0 && contains(tokens_, "threadIdx" + axis)) use.items = use.block = {};
      if (uses == 0) break;
      const auto* index =
          find_where(values_, [&](const auto& each) { return block_extent(each.second, axis).has_value(); });
      const auto bound = index != nullptr && uses == 1 ? bounds_.find(index->first) : bounds_.end();
      if (bound == bounds_.end() || bound->second.empty()) {
        use.items = use.block = {};
        return;
      }
      use.items.push_back(join(bound->second, " * "));
      use.block.push_back(block_extent(index->second, axis).value_or(""));
    }
    // Shared memory has a size, which the block must suit.
    if (contains(tokens_, "__shared__") && contains(use.block, "")) use.block = {};
    if (use.block.empty() && use.items.size() == 1) use.block = shared_extent();
  }

  bool has_dynamic_shared() const { return contains(tokens_, "extern") && contains(tokens_, "__shared__"); }

 private:
  Phrase inside_brackets(std::size_t open) const {
    std::size_t close = open;
    for (int depth = 0; close < tokens_.size() && (depth += depth_change(tokens_[close])) > 0;) ++close;
    return Phrase(tokens_).subspan(open + 1, close - open - 1);
  }

  // The factors of a product of constants. It is empty for anything else.
  // NOLINTBEGIN(misc-no-recursion): `depth` bounds them.
  Strings factors_of(Phrase code, int depth = 0) const {
    Strings factors;
    for (const Phrase factor : split_at(code, "*")) {
      const std::string text = text_of(factor);
      const auto value = values_.find(text);
      const Strings own = contains(constants_, text) || parse<std::uint32_t>(text) ? Strings{text}
                          : value != values_.end() && depth < max_depth ? factors_of(value->second, depth + 1)
                                                                        : Strings();
      if (own.empty()) return {};
      append(factors, own);
    }
    return factors;
  }

  // The index is below a bound, or it is `row * S + column`, in which the row has a shape and the column is
  // below S.
  Strings shape_of(Phrase index, int depth = 0) const {
    index = without_brackets(index);
    if (const auto bound = bounds_.find(text_of(index)); bound != bounds_.end()) return bound->second;
    if (depth == max_depth) return {};
    if (const auto value = values_.find(text_of(index)); value != values_.end())
      return shape_of(value->second, depth + 1);
    const std::vector<Phrase> terms = split_at(index, "+");
    for (std::size_t i = 0; i < terms.size() && terms.size() > 1; ++i) {
      Strings rest;
      for (std::size_t other = 0; other < terms.size(); ++other) {
        if (other != i && !rest.empty()) rest.emplace_back("+");
        if (other != i) append(rest, terms[other]);
      }
      const Strings columns = shape_of(rest, depth + 1);
      const std::vector<Phrase> factors = split_at(terms[i], "*");
      for (std::size_t row = 0; row < 2 && factors.size() == 2 && !columns.empty(); ++row) {
        Strings shape =
            factors_of(factors[1 - row]) == columns ? shape_of(factors[row], depth + 1) : Strings();
        if (shape.empty()) continue;
        append(shape, columns);
        return shape;
      }
    }
    return {};
  }
  // NOLINTEND(misc-no-recursion)

  // A value that has two different bounds has none that can be trusted.
  void add_bound(Phrase value, Phrase limit) {
    const Strings factors = factors_of(limit);
    if (factors.empty() || factors == Strings{"0"}) return;
    const auto [known, is_new] = bounds_.emplace(text_of(without_brackets(value)), factors);
    if (known->second != factors) known->second = {};
  }

  // An index such as i + 1, in a stencil that tests for the edge.
  bool is_guarded_neighbour(Phrase index) const {
    if (index.size() != 3 || !is_identifier(index[0]) || (index[1] != "+" && index[1] != "-") ||
        index[2] != "1")
      return false;
    const std::string tests =
        index[1] == "+" ? R"(\+ 1 (<|>=|==|!=)|(<|>=|==|!=) \w+ - 1)" : "(>|==|!=) 0|(>=|<) 1|- 1 (>=|<) 0";
    return std::regex_search(join(tokens_, " "), std::regex(fmt::format(R"(\b{} ({}) )", index[0], tests)));
  }

  // As in `float2& own = x[i]`.
  bool is_bound_to_reference(std::size_t at) const {
    return at >= 5 && tokens_[at - 1] == "=" && tokens_[at - 3] == "&" && tokens_[at - 4] != "const" &&
           tokens_[at - 5] != "const";
  }

  void note_access(std::size_t after, KernelUse::Pointer& use) const {
    while (after < tokens_.size() && tokens_[after].starts_with('.')) ++after;
    const std::string sign = after < tokens_.size() ? tokens_[after] : "";
    use.is_written = use.is_written || contains(split("= += -= *= /= |= &= ^= ++ --"), sign);
    use.is_read = use.is_read || sign != "=";
  }

  // For `blockIdx.x * N + threadIdx.x` it is N, and with blockDim.x it is empty.
  std::optional<std::string> block_extent(Phrase value, const std::string& axis) const {
    const std::vector<Phrase> terms = split_at(value, "+");
    if (terms.size() != 2) return std::nullopt;
    const bool thread_is_first = text_of(terms[0]) == "threadIdx" + axis;
    Strings factors = each_of(split_at(terms[thread_is_first ? 1 : 0], "*"), text_of);
    if (text_of(terms[thread_is_first ? 0 : 1]) != "threadIdx" + axis ||
        std::erase(factors, "blockIdx" + axis) != 1 || factors.size() != 1)
      return std::nullopt;
    if (factors[0] == "blockDim" + axis) return "";
    return contains(constants_, factors[0]) || parse<std::uint32_t>(factors[0]) ? std::optional(factors[0])
                                                                                : std::nullopt;
  }

  // The length of a shared array that has one element for each thread.
  Strings shared_extent() const {
    for (std::size_t i = index_of(tokens_, "__shared__"); i + 1 < tokens_.size() && tokens_[i] != ";"; ++i) {
      if (tokens_[i] != "[") continue;
      const Strings length = factors_of(operand_after(tokens_, i));
      const std::string all = text_of(tokens_);
      const bool is_by_thread = has_text(all, tokens_[i - 1] + "[threadIdx.x]") ||
                                std::ranges::any_of(values_, [&](const auto& each) {
                                  return text_of(each.second) == "threadIdx.x" &&
                                         has_text(all, fmt::format("{}[{}]", tokens_[i - 1], each.first));
                                });
      return length.size() == 1 && is_by_thread ? length : Strings();
    }
    return {};
  }

  static constexpr int max_depth = 4;

  Strings tokens_, constants_;
  std::map<std::string, Phrase> values_;   // What each variable is first given.
  std::map<std::string, Strings> bounds_;  // What each expression is compared with.
};

}  // namespace

KernelUse use_of(const SourceKernel& kernel, const Strings& constants) {
  const BodyReader reader(kernel, constants);
  KernelUse use{.has_dynamic_shared = reader.has_dynamic_shared()};
  for (const SourceKernel::Parameter& each : kernel.parameters) {
    if (CppType(each.type).pointers != 0) use.pointers[each.name] = reader.pointer(each.name);
  }
  reader.read_geometry(use);
  return use;
}

}  // namespace warpsweep
