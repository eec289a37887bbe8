// Whole messages over a stream socket, each after its length.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace warpsweep {

// False if the other end has gone.
bool send_message(int socket, std::string_view message);
// Waits for a message. Nothing if the other end has gone, or sent something else.
std::optional<std::string> receive_message(int socket);

}  // namespace warpsweep
