// Words that a shell will read.
#pragma once

#include <string>
#include <string_view>

namespace warpsweep {

bool is_plain_to_a_shell(std::string_view word);
std::string shell_word(const std::string& word);  // In quotes, if it needs them.

}  // namespace warpsweep
