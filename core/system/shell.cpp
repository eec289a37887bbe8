#include "system/shell.hpp"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <cctype>

namespace warpsweep {

bool is_plain_to_a_shell(std::string_view word) {
  return std::ranges::all_of(word, [](unsigned char c) {
    return std::isalnum(c) != 0 ||
           std::string_view("_-+=,.:/").find(static_cast<char>(c)) != std::string_view::npos;
  });
}

std::string shell_word(const std::string& word) {
  if (!word.empty() && is_plain_to_a_shell(word)) return word;
  return "'" + boost::replace_all_copy(word, "'", R"('\'')") + "'";
}

}  // namespace warpsweep
