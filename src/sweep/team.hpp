#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace isoflop {

/// Processes that share one sweep. Rank 0 writes the cube.
class Team {
 public:
  struct Place {
    unsigned rank = 0;
    unsigned size = 1;
  };

  virtual ~Team() = default;
  /// From rank 0 to the rest.
  virtual void broadcast(std::span<std::byte> bytes) = 0;
  /// Returns once every rank has called it.
  virtual void meet() = 0;
  /// To rank 0, from any thread.
  virtual void send(std::span<const std::byte> header, std::span<const std::byte> body) = 0;
  /// False if nothing has been sent.
  virtual bool try_receive(std::span<std::byte> header, std::vector<std::byte>& body) = 0;

  Place everywhere;
  Place on_this_machine;
};

}  // namespace isoflop
