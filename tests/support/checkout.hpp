#pragma once

#include "support/rows.hpp"

namespace warpsweep::test {

// Runs git in a folder of the sandbox, without the user's configuration. It must succeed.
inline std::string git(const Sandbox& box, const Strings& arguments, const std::string& folder = ".") {
  Strings words =
      split("env GIT_CONFIG_GLOBAL=/dev/null git -c user.name=tests -c user.email=tests@example.org -C");
  words.push_back(folder);
  append(words, arguments);
  const Result result = box.execute(words);
  REQUIRE_STATUS(result, 0);
  return result.out;
}

// Makes the folder a checkout if it is none, and commits these files.
inline void commit(const Sandbox& box, Strings files, const std::string& folder = ".") {
  git(box, {"init", "-q"}, folder);
  files.insert(files.begin(), "add");
  git(box, files, folder);
  git(box, {"commit", "-qm", "A version"}, folder);
}

// The lines of `diff --csv`, which must end with this status.
inline Rows diff_of(const Sandbox& box, const std::string& arguments, int status) {
  const Result result = box.run(split("diff --csv " + arguments));
  REQUIRE_STATUS(result, status);
  return parse_csv(result.out);
}

}  // namespace warpsweep::test
