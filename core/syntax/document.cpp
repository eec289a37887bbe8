// Built from yaml-cpp's events, since its own tree hides repeated keys, tags, merges and further documents.
#include "syntax/document.hpp"

#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <array>
#include <boost/locale/encoding_utf.hpp>
#include <sstream>

namespace warpsweep {
namespace {

Location locate(Location start, std::string_view text, std::size_t offset) {
  if (start.is_in_option()) return start;
  const std::string_view before = text.substr(0, offset);
  return {start.origin, static_cast<int>(std::ranges::count(before, '\n') + 1),
          static_cast<int>(before.size() - before.rfind('\n'))};
}

bool is_utf8(const std::string& text) { return boost::locale::conv::utf_to_utf<char>(text) == text; }

class Builder final : public YAML::EventHandler {
 public:
  Builder(Location start, std::string_view text, std::deque<Node>& nodes, Mistakes& mistakes)
      : start_(start), text_(text), nodes_(&nodes), mistakes_(&mistakes) {}

  const Node* root() const { return root_; }
  // The bracket that is still open, if the innermost list or map has one.
  const Node* open_bracket() const {
    return !open_.empty() && open_.back().bracketed ? open_.back().node : nullptr;
  }
  Location at(const YAML::Mark& mark) const {
    if (start_.is_in_option() || mark.is_null()) return start_;
    const auto offset = static_cast<std::size_t>(mark.pos);
    return offset < text_.size() ? Location{start_.origin, mark.line + 1, mark.column + 1}
                                 : locate(start_, text_, text_.find_last_not_of(" \r\n") + 1);
  }

  void OnDocumentStart(const YAML::Mark& mark) override {
    // yaml-cpp answers a stray comma with empty documents for ever.
    if (mark.pos == document_start_) refuse(at(mark), "this comma belongs to no list; put the list in [ ]");
    document_start_ = mark.pos;
  }
  void OnDocumentEnd() override {}

  // yaml-cpp reads these words as no value, but a pattern may well be "null".
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const std::string_view rest = text_.substr(std::min(static_cast<std::size_t>(mark.pos), text_.size()));
    const std::string_view word = rest.substr(0, rest.find_first_of(" \t\r\n,]}"));
    const bool spelt = word == "null" || word == "Null" || word == "NULL" || word == "~";
    Node& node = make(spelt ? Node::Type::text : Node::Type::empty, mark, "");
    if (spelt) node.text = word;
    if (!spelt && !open_.empty() && open_.back().key != nullptr) node.where = open_.back().key->where;
    finish({&node, 1, 0}, anchor);
  }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    Node& node = make(Node::Type::text, mark, tag);
    node.text = value;
    if (!is_utf8(value)) mistakes_->add({node.where, quote(value) + " is not UTF-8; save the file as UTF-8"});
    finish({&node, 1, 0}, anchor);
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) refuse(at(mark), "this alias is inside its own anchor, which makes a cycle");
    count(found->second.size, found->second.depth, mark);
    finish(found->second, YAML::NullAnchor);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value style) override {
    open(Node::Type::list, mark, tag, anchor, style);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value style) override {
    open(Node::Type::map, mark, tag, anchor, style);
  }
  void OnMapEnd() override { close(); }

 private:
  struct Tree {
    const Node* node;
    std::size_t size, depth;  // With aliases expanded.
  };
  struct Open {
    Node* node;
    YAML::anchor_t anchor;
    bool bracketed;
    std::size_t size = 1, depth = 1;
    const Node* key = nullptr;  // Waiting for its value.
  };

  void count(std::size_t size, std::size_t depth, const YAML::Mark& mark) {
    if (open_.size() + depth > max_nesting) refuse(at(mark), "nesting is deeper than {}", max_nesting);
    total_ += size;
    if (total_ > max_nodes) refuse(at(mark), "more than {} nodes once aliases are expanded", max_nodes);
  }

  Node& make(Node::Type type, const YAML::Mark& mark, const std::string& tag) {
    count(1, type == Node::Type::list || type == Node::Type::map ? 1 : 0, mark);
    // Quoted text has the tag "!" too; only the source tells it from a lone "!" that would be dropped.
    const auto offset = static_cast<std::size_t>(mark.pos);
    if (tag.size() > 1 || (tag == "!" && offset < text_.size() && text_[offset] == '!'))
      mistakes_->add(at(mark),
                     "YAML reads {} as a tag, and sweep files have none; put text that starts "
                     "with ! in quotes",
                     quote(tag));
    return nodes_->emplace_back(type, at(mark));
  }

  void open(Node::Type type, const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
            YAML::EmitterStyle::value style) {
    open_.push_back({&make(type, mark, tag), anchor, style == YAML::EmitterStyle::Flow});
  }

  void close() {
    const Open closed = open_.back();
    open_.pop_back();
    std::ranges::stable_partition(closed.node->entries, [](const Node::Entry& each) { return !each.merged; });
    finish({closed.node, closed.size, closed.depth}, closed.anchor);
  }

  void finish(Tree tree, YAML::anchor_t anchor) {
    if (anchor != YAML::NullAnchor) anchors_[anchor] = tree;
    if (open_.empty()) {
      if (tree.node->is(Node::Type::empty)) return;
      if (root_ != nullptr)
        refuse(tree.node->where, "a second YAML document starts here; put several sweeps under `sweeps:`");
      root_ = tree.node;
      return;
    }
    Open& parent = open_.back();
    parent.size += tree.size;
    parent.depth = std::max(parent.depth, tree.depth + 1);
    if (parent.node->is(Node::Type::list)) {
      parent.node->items.push_back(tree.node);
    } else if (parent.key == nullptr) {
      parent.key = tree.node;
    } else {
      add_entry(*parent.node, *std::exchange(parent.key, nullptr), *tree.node);
    }
  }

  void add_entry(Node& map, const Node& key, const Node& value) {
    if (!key.is(Node::Type::text)) {
      mistakes_->add(key.where, "a key must be a name");
    } else if (key.text != "<<") {
      map.entries.push_back({&key, &value, false});
    } else {
      for (const Node* source : value.as_list()) {
        if (!source->is(Node::Type::map))
          mistakes_->add(key.where, "`<<` takes an alias of a map, or a list of them");
        for (const Node::Entry& each : source->entries) map.entries.push_back({each.key, each.value, true});
      }
    }
  }

  Location start_;
  std::string_view text_;
  std::deque<Node>* nodes_;
  Mistakes* mistakes_;
  std::vector<Open> open_;
  std::map<YAML::anchor_t, Tree> anchors_;
  std::size_t total_ = 0;
  int document_start_ = -1;
  const Node* root_ = nullptr;
};

// The indicator that makes the lines below this one a block of text, such as `|` or `>2-`, if it ends in one.
std::string_view block_indicator(std::string_view line) {
  line = trim(line.substr(0, std::min(line.find(" #"), line.find("\t#"))));
  const std::string_view word = line.substr(line.find_last_of(" \t") + 1);
  const bool is_one =
      word.find_first_of("|>") == 0 && word.find_first_not_of("+-123456789", 1) == std::string_view::npos;
  return is_one ? word : "";
}

// In a block of text, a tab after the block's own indent is part of the text.
void check_indents(Location start, std::string_view text) {
  constexpr std::size_t none = std::string_view::npos;
  std::size_t least_indent = none;  // That a block which starts on this line must have.
  std::size_t block_indent = none;
  for (std::size_t at = 0; at < text.size(); at = std::min(text.find('\n', at), text.size()) + 1) {
    const std::string_view line = text.substr(at, text.find('\n', at) - at);
    if (trim(line).empty()) continue;
    const std::size_t spaces = line.find_first_not_of(' ');
    if (spaces >= std::exchange(least_indent, none)) block_indent = spaces;
    if (spaces >= block_indent) continue;
    block_indent = none;
    if (trim(line).starts_with('#')) continue;
    if (line[spaces] == '\t')
      refuse(locate(start, text, at + spaces), "a tab indents this line; YAML indents with spaces");
    const std::string_view indicator = block_indicator(line);
    if (indicator.empty()) continue;
    // Without a digit that states the block's indent, its first line shows it.
    std::size_t& indent = indicator.find_first_of("123456789") == none ? least_indent : block_indent;
    indent = trim(line).starts_with(indicator) ? std::max<std::size_t>(spaces, 1) : spaces + 1;
  }
}

// Faults that yaml-cpp would pass over, or describe badly.
void check_characters(Location start, std::string_view text) {
  if (text.size() > max_file_bytes)
    refuse(start,
           "the sweep file is larger than 1 MiB; replace long lists with ranges, which have a `from` and a "
           "`to`");
  if (text.find('\0') != std::string_view::npos)
    refuse(start, "this is UTF-16 or not text at all; save the file as UTF-8");
  check_indents(start, text);
  for (std::size_t at = text.find('\r'); at != std::string_view::npos; at = text.find('\r', at + 1)) {
    if (at + 1 < text.size() && text[at + 1] != '\n')
      refuse(locate(start, text, at),
             "a line ends in a carriage return alone; save the file with LF or CRLF");
  }
}

Mistake explain(const YAML::Exception& error, const Builder& builder) {
  const std::array<std::pair<std::string_view, std::string_view>, 8> causes{{
      {YAML::ErrorMsg::DOC_IN_SCALAR, "a quote is never closed"},
      {YAML::ErrorMsg::EOF_IN_SCALAR, "a quote is never closed"},
      {YAML::ErrorMsg::INVALID_ESCAPE,
       "this backslash starts no escape; use 'single quotes' to keep backslashes"},
      {YAML::ErrorMsg::UNKNOWN_ANCHOR,
       "this alias has no anchor before it; put text that starts with * in quotes"},
      {YAML::ErrorMsg::MAP_VALUE,
       "this ':' is out of place; check the indent, and put text with ': ' in quotes"},
      {YAML::ErrorMsg::BLOCK_ENTRY,
       "this '-' is out of place; start a list on a new line, or write it in [ ]"},
      {YAML::ErrorMsg::FLOW_END, "this bracket closes nothing, or the wrong kind of bracket"},
      {"end of ", "this does not continue the list or map above it; check the indent and the quotes"},
  }};
  const Node* bracket = builder.open_bracket();
  if (bracket != nullptr && error.msg.starts_with("end of ")) {
    return {bracket->where, fmt::format("this '{}' is not closed, or a comma is missing inside it",
                                        bracket->is(Node::Type::list) ? '[' : '{')};
  }
  const auto* cause =
      std::ranges::find_if(causes, [&](const auto& each) { return error.msg.starts_with(each.first); });
  return {
      builder.at(error.mark),
      std::string(cause != causes.end() ? cause->second
                                        : "this is not YAML; put text with special characters in quotes")};
}

}  // namespace

std::vector<const Node*> Node::as_list() const {
  return is(Type::list) || is(Type::empty) ? items : std::vector{this};
}

const std::string& Node::as_text(std::string_view wanted) const {
  if (is(Type::text)) return text;
  refuse(where, "expected {}, found {}", wanted,
         is(Type::empty)  ? "nothing"
         : is(Type::list) ? "a list"
                          : "a map");
}

const Node& Documents::parse_file(std::string name, std::string_view text, Mistakes& mistakes) {
  return parse({lasting(std::move(name)), 1, 1}, without_bom(text), mistakes);
}

const Node& Documents::parse_option(std::string option, std::string_view text, Mistakes& mistakes) {
  return parse({lasting(std::move(option))}, text, mistakes);
}

const Node& Documents::parse(Location start, std::string_view text, Mistakes& mistakes) {
  check_characters(start, text);
  Builder builder(start, text, nodes_, mistakes);
  // The end marker makes yaml-cpp notice a quote that is still open.
  std::istringstream stream(std::string(text) + (text.ends_with('\n') ? "...\n" : "\n...\n"));
  try {
    for (YAML::Parser parser(stream); parser.HandleNextDocument(builder);) {
    }
  } catch (const YAML::Exception& error) {
    if (const std::size_t at = text.find("\u00A0"); at != std::string_view::npos)
      refuse(locate(start, text, at), "this is a no-break space, as from a web page; YAML needs a plain one");
    throw explain(error, builder);
  }
  if (builder.root() == nullptr) refuse(start, "the file is empty; a sweep needs at least `plugin: NAME`");
  return *builder.root();
}

}  // namespace warpsweep
