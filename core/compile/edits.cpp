#include "compile/edits.hpp"

#include <iomanip>
#include <sstream>

#include "compile/sharing.hpp"
#include "syntax/pruning.hpp"

namespace warpsweep {
namespace {

using Texts = std::map<std::size_t, std::string>;  // By the file's place among the scanned ones.

std::string plain_text(const ScannedFile& file) { return std::string(without_bom(read_file(file.path))); }

// `replace` gives a new line for a directive, or nothing. The lines after it keep their numbers.
std::string with_directives(std::string_view text, const auto& replace) {
  std::string edited;
  std::size_t copied = 0;
  for (const std::string_view token : tokens_of(text)) {
    const std::string line = token.starts_with('#') ? replace(token) : "";
    if (line.empty()) continue;
    const auto start = static_cast<std::size_t>(token.begin() - text.begin());
    edited.append(text.substr(copied, start - copied))
        .append(line)
        .append(static_cast<std::size_t>(std::ranges::count(token, '\n')), '\n');
    copied = start + token.size();
  }
  return edited.append(text.substr(copied));
}

std::string with_values(std::string_view text, const Defines& defines) {
  return with_directives(text, [&](std::string_view line) -> std::string {
    const std::vector<std::string_view> words = directive_tokens(line);
    const auto given =
        words.size() > 1 && words[0] == "define" ? defines.find(std::string(words[1])) : defines.end();
    const bool takes_arguments = words.size() > 2 && words[2] == "(" && words[2].begin() == words[1].end();
    return given == defines.end() || takes_arguments
               ? ""
               : fmt::format("#define {} {}", given->first, given->second);
  });
}

// The source's own files are those that it reaches through quotes. A library's come through brackets.
std::vector<std::size_t> own_files(const std::vector<ScannedFile>& files) {
  std::vector<std::size_t> own{0};
  for (std::size_t i = 0; i < own.size(); ++i) {
    for (const auto& [name, header] : files[own[i]].includes) {
      if (name.starts_with('"') && index_of(own, header) == own.size()) own.push_back(header);
    }
  }
  return own;
}

// Returns whether anything was left out.
bool add_pruned(const CompileTask& task, Texts& edited) {
  const std::vector<ScannedFile>& files = task.file->sources.scanned;
  const std::vector<std::size_t> own = own_files(files);
  const Strings whole =
      each_of(own, [&](std::size_t i) { return edited.contains(i) ? edited[i] : plain_text(files[i]); });
  Strings pruned = whole, wanted = names_of(task.kernels);
  for (const Defines* defines : {&task.defines, &task.file->flags.defines})
    append(wanted, each_of(*defines, &Defines::value_type::second));
  prune(pruned, wanted);
  for (std::size_t i = 0; i < own.size(); ++i) {
    if (pruned[i] != whole[i]) edited[own[i]] = pruned[i];
  }
  return pruned != whole;
}

void add_includers(const std::vector<ScannedFile>& files, Texts& edited) {
  for (std::size_t known = 0; std::exchange(known, edited.size()) != edited.size();) {
    for (std::size_t i = 0; i < files.size(); ++i) {
      if (!edited.contains(i) && std::ranges::any_of(files[i].includes, [&](const auto& each) {
            return edited.contains(each.second);
          }))
        edited[i] = plain_text(files[i]);
    }
  }
}

}  // namespace

EditedSources::EditedSources(const CompileTask& task, const fs::path& folder, bool may_prune) {
  const std::vector<ScannedFile>& files = task.file->sources.scanned;
  Texts edited;
  for (std::size_t i = 0; i < files.size(); ++i) {
    const auto is_defined_here = [&](const auto& each) { return files[i].plain_macros.contains(each.first); };
    if ((files[i].has_bom && folder.empty()) || std::ranges::any_of(task.defines, is_defined_here))
      edited[i] = with_values(plain_text(files[i]), task.defines);
  }
  is_pruned_ = may_prune && add_pruned(task, edited);
  if (!task.copies.empty())
    edited[0] = with_copies_of_kernels(edited.contains(0) ? edited[0] : plain_text(files[0]), task);
  add_includers(files, edited);

  for (const auto& [i, text] : edited)
    copies_[files[i].path].place = folder.empty() ? files[i].path : folder / fmt::format("copy_{}.cuh", i);
  for (const auto& [i, text] : edited) {
    const ScannedFile& file = files[i];
    std::ostringstream copy;
    copy << "#line 1 " << std::quoted(file.path.native()) << '\n'
         << with_directives(text, [&](std::string_view line) -> std::string {
              const auto header = file.includes.find(included_by(line));
              if (header == file.includes.end() || header->first.empty()) return "";
              return header->first.starts_with('"') || copies_.contains(files[header->second].path)
                         ? include_line(files[header->second].path)
                         : "";
            });
    copies_[file.path].text = std::move(copy).str();
  }
}

std::string EditedSources::include_line(const fs::path& original) const {
  const auto copy = copies_.find(fs::absolute(original));
  const std::string path = copy != copies_.end() ? copy->second.place : original;
  return has_text(path, "\"") ? "#include <" + path + ">" : "#include \"" + path + "\"";
}

CompileResult pruned_or_whole(const CompileTask& task, const std::function<CompileResult(bool)>& compile) {
  static const Strings other_causes{sign_of_limit, "static assertion", "cannot open source file",
                                    "No such file"};
  CompileResult first = compile(!task.file->needs_all_its_code);
  const auto is_cause = [&](const std::string& cause) { return has_text(first.log, cause); };
  const bool has_failed = first.product.empty();
  const bool is_in_doubt = has_failed ? !first.log.empty() && std::ranges::none_of(other_causes, is_cause)
                                      : first.has_shared_function;
  if (!first.was_pruned || !is_in_doubt) return first;
  CompileResult whole = compile(false);
  if (!whole.product.empty()) task.file->needs_all_its_code = true;
  return has_failed || !whole.product.empty() || whole.was_interrupted ? whole : first;
}

}  // namespace warpsweep
