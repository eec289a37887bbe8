#include "system/sockets.hpp"

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdint>
#include <cstring>

namespace warpsweep {
namespace {

struct Frame {
  static constexpr std::uint32_t expected_mark = 0x57535031;

  std::uint32_t mark = expected_mark;  // Tells a message from a plugin's stray write to the socket.
  std::uint32_t length = 0;
};

bool receive_all(int socket, void* data, std::size_t size) {
  for (std::size_t done = 0; done < size;) {
    const ssize_t count = TEMP_FAILURE_RETRY(recv(socket, static_cast<char*>(data) + done, size - done, 0));
    if (count <= 0) return false;
    done += static_cast<std::size_t>(count);
  }
  return true;
}

// One byte, with room for a descriptor beside it.
struct Parcel {
  char byte = 0;
  iovec data{&byte, 1};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
  msghdr header{
      .msg_iov = &data, .msg_iovlen = 1, .msg_control = control.data(), .msg_controllen = control.size()};
};

// Returns a new socket if `use` succeeds with it and the name's address.
int socket_for(std::string_view name, int (*use)(int, const sockaddr*, socklen_t)) {
  sockaddr_un address{.sun_family = AF_UNIX};
  name.copy(&address.sun_path[1], sizeof(address.sun_path) - 1);
  const int handle = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (TEMP_FAILURE_RETRY(use(handle, reinterpret_cast<const sockaddr*>(&address), sizeof(address))) == 0)
    return handle;
  close(handle);
  return -1;
}

// An abstract name has no permissions. Returns -1 unless the other end is this user's.
int if_own(int handle) {
  ucred peer{};
  socklen_t size = sizeof(peer);
  if (getsockopt(handle, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.uid == geteuid()) return handle;
  close(handle);
  return -1;
}

}  // namespace

bool send_message(int socket, std::string_view message) {
  const Frame frame{.length = static_cast<std::uint32_t>(message.size())};
  const std::string bytes = std::string(reinterpret_cast<const char*>(&frame), sizeof(frame)).append(message);
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t count = TEMP_FAILURE_RETRY(send(socket, &bytes[done], bytes.size() - done, MSG_NOSIGNAL));
    if (count < 0) return false;
    done += static_cast<std::size_t>(count);
  }
  return true;
}

std::optional<std::string> receive_message(int socket) {
  Frame frame;
  if (!receive_all(socket, &frame, sizeof(frame)) || frame.mark != Frame::expected_mark) return std::nullopt;
  std::string message(frame.length, '\0');
  if (!receive_all(socket, message.data(), message.size())) return std::nullopt;
  return message;
}

bool send_descriptor(int socket, int descriptor) {
  Parcel parcel;
  cmsghdr* const part = CMSG_FIRSTHDR(&parcel.header);
  part->cmsg_len = CMSG_LEN(sizeof(int));
  part->cmsg_level = SOL_SOCKET;
  part->cmsg_type = SCM_RIGHTS;
  std::memcpy(CMSG_DATA(part), &descriptor, sizeof(int));
  return TEMP_FAILURE_RETRY(sendmsg(socket, &parcel.header, MSG_NOSIGNAL)) == 1;
}

int receive_descriptor(int socket) {
  Parcel parcel;
  int descriptor = -1;
  if (TEMP_FAILURE_RETRY(recvmsg(socket, &parcel.header, MSG_CMSG_CLOEXEC)) != 1) return -1;
  if (cmsghdr* const part = CMSG_FIRSTHDR(&parcel.header))
    std::memcpy(&descriptor, CMSG_DATA(part), sizeof(int));
  return descriptor;
}

int listen_at(std::string_view name) {
  return socket_for(name, [](int handle, const sockaddr* address, socklen_t size) {
    return bind(handle, address, size) == 0 ? listen(handle, SOMAXCONN) : -1;
  });
}

int accept_own(int listener) { return if_own(accept4(listener, nullptr, nullptr, SOCK_CLOEXEC)); }

int connect_to_own(std::string_view name) { return if_own(socket_for(name, connect)); }

}  // namespace warpsweep
