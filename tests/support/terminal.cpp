#include "support/terminal.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <boost/algorithm/string/replace.hpp>
#include <regex>

namespace warpsweep::test {

Terminal::Terminal(const Sandbox& box, Strings words, std::uint16_t columns)
    : window_(posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC)) {
  const winsize size{.ws_row = 200, .ws_col = columns};
  REQUIRE(unlockpt(window_.get()) == 0);
  REQUIRE(ioctl(window_.get(), TIOCSWINSZ, &size) == 0);
  const FileDescriptor theirs(open(ptsname(window_.get()), O_RDWR | O_NOCTTY | O_CLOEXEC));
  std::map<std::string, std::string> environment = box.environment;
  environment.insert({{"TERM", "xterm"}, {"NO_COLOR", ""}});
  // A shell would otherwise reach for the terminal in which the tests run.
  words.insert(words.begin(), {"setsid", "--wait", "--ctty"});
  process_ = std::make_unique<Process>(
      Command{words, {{0, theirs.get()}, {1, theirs.get()}, {2, theirs.get()}}, box.path(), environment});
}

void Terminal::type(std::string_view keys) const {
  REQUIRE(write(window_.get(), keys.data(), keys.size()) == std::ssize(keys));
}

std::string Terminal::read_until(std::string_view end) const {
  constexpr int patience_ms = 120'000;
  std::string text;
  while (end.empty() || !has_text(text, end)) {
    pollfd waited{window_.get(), POLLIN};
    REQUIRE_MESSAGE(poll(&waited, 1, patience_ms) == 1, "nothing follows: ", text);
    std::array<char, 4096> bytes{};
    const ssize_t count = read(window_.get(), bytes.data(), bytes.size());
    if (count <= 0) break;
    text.append(bytes.data(), static_cast<std::size_t>(count));
  }
  return boost::replace_all_copy(text, "\r\n", "\n");
}

std::string raw_on_terminal(const Sandbox& box, Strings words, std::uint16_t columns) {
  words.insert(words.begin(), program());
  return Terminal(box, words, columns).read_until();
}

// Each status that is overwritten becomes a line of its own.
std::string on_terminal(const Sandbox& box, const Strings& words, std::uint16_t columns) {
  static const std::regex colour("\033\\[\\d+m");
  return std::regex_replace(boost::replace_all_copy(raw_on_terminal(box, words, columns), "\r\033[K", "\n"),
                            colour, "");
}

}  // namespace warpsweep::test
