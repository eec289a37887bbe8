// The machine code in a cubin.
#pragma once

#include "compile/elf.hpp"
#include "declared/module.hpp"

namespace warpsweep {

// A view of a cubin. Its methods throw InputError if that is damaged.
class Cubin {
 public:
  explicit Cubin(std::string_view image);

  // The instructions of the kernel with this symbol. It is empty if there is none.
  std::string_view code(std::string_view symbol) const;
  const std::map<std::string_view, std::string_view>& all_code() const { return code_; }
  // The values with which the source's variables start.
  const std::set<std::string_view>& data() const { return data_; }

 private:
  std::map<std::string_view, std::string_view> code_;
  std::set<std::string_view> data_;
};

// Returns the module with this cubin, encoded. It is empty if the cubin lacks one of the kernels.
std::string encode_with(Module module, std::string cubin);

// A kernel finds a global variable through a table that the whole module shares, so the places in that table
// depend on what else was compiled. They are all that may differ here.
bool are_same_instructions(std::string_view one, std::string_view other);

}  // namespace warpsweep
