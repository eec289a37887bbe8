#include "system/channel.hpp"

#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>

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

}  // namespace warpsweep
