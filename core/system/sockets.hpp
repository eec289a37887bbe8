// Local sockets. The recorder's agent compiles this file too, so it uses no other part of core.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace warpsweep {

// Processes talk in whole messages over a stream socket, each after its length.
// This returns false if the other end has gone.
bool send_message(int socket, std::string_view message);
// Waits for a message. Nothing if the other end has gone, or sent something else.
std::optional<std::string> receive_message(int socket);

bool send_descriptor(int socket, int descriptor);

// These return a new descriptor, or -1. The names are abstract ones, and only processes of the same user
// connect.
int receive_descriptor(int socket);
int listen_at(std::string_view name);
int accept_own(int listener);
int connect_to_own(std::string_view name);

}  // namespace warpsweep
