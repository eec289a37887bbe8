// The SDK is made of headers alone, but much of a plugin's compile time goes into parts that are the same for
// all plugins. When warpsweep compiles a plugin itself, it links a library that has those parts ready, and
// sets WARPSWEEP_PREBUILT_FOR to the release of libstdc++ that the library was built with. A plugin whose
// standard library is older or is configured otherwise compiles them itself.
#pragma once

#include "warpsweep/detail/declarations.hpp"

#if defined(WARPSWEEP_PREBUILT_FOR) && defined(_GLIBCXX_RELEASE) && \
    _GLIBCXX_RELEASE >= WARPSWEEP_PREBUILT_FOR && _GLIBCXX_USE_CXX11_ABI && !defined(_GLIBCXX_DEBUG)
#define WARPSWEEP_USES_PREBUILT
#endif

namespace warpsweep {

class Plugin;

namespace detail {

template <class Declaration>
Declaration& append(std::vector<Declaration>& all, const char* name) {
  all.emplace_back().name = name;
  return all.back();
}

const warpsweep_plugin* prebuilt_table(void (*declare)(Plugin&), const char* name, const char* description);

#ifdef WARPSWEEP_USES_PREBUILT
extern template ParameterDeclaration& append(std::vector<ParameterDeclaration>&, const char*);
extern template BufferDeclaration& append(std::vector<BufferDeclaration>&, const char*);
extern template VariantDeclaration& append(std::vector<VariantDeclaration>&, const char*);
#endif

}  // namespace detail
}  // namespace warpsweep
