#pragma once

#include <type_traits>
#include <utility>

namespace warpsweep::detail {

// Owns a callable. Unlike std::function it takes ones that can only be moved, such as a launch that owns a
// library handle, and it spares plugins the seconds that <functional> takes to compile.
template <class Result, class... Arguments>
class Function {
 public:
  Function() = default;
  template <class Callable>
    requires(!std::is_same_v<Callable, Function>)
  Function(Callable callable)
      : object_(new Callable(std::move(callable))),
        call_([](void* object, Arguments... arguments) -> Result {
          return (*static_cast<Callable*>(object))(arguments...);
        }),
        destroy_([](void* object) { delete static_cast<Callable*>(object); }) {}
  Function(Function&& other) noexcept { *this = std::move(other); }
  Function& operator=(Function&& other) noexcept {
    std::swap(object_, other.object_);
    std::swap(call_, other.call_);
    std::swap(destroy_, other.destroy_);
    return *this;
  }
  ~Function() {
    if (object_ != nullptr) destroy_(object_);
  }

  explicit operator bool() const { return object_ != nullptr; }
  Result operator()(Arguments... arguments) const { return call_(object_, arguments...); }

 private:
  void* object_ = nullptr;
  Result (*call_)(void*, Arguments...) = nullptr;
  void (*destroy_)(void*) = nullptr;
};

}  // namespace warpsweep::detail
