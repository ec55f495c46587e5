#include "net/udp_socket.h"

#include <linux/sock_diag.h>
#include <unistd.h>

#include "os/failure.h"
#include "os/files.h"
#include "os/system.h"

namespace reckon {
namespace {

/// The stamps are on the wall clock, which may have been set in between.
constexpr Duration kMaxBelievableAge = 10s;

bool set_option(int descriptor, int level, int name, int value) {
  return setsockopt(descriptor, level, name, &value, sizeof value) == 0;
}

}  // namespace

UdpSocket::UdpSocket(const Address& local) {
  SocketAddress raw{};
  const socklen_t size = to_socket_address(local, raw);
  descriptor_ = socket(raw.any.sa_family, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
  if (descriptor_ < 0) throw Failure("cannot open a UDP socket: " + last_system_error());
  set_option(descriptor_, SOL_SOCKET, SO_TIMESTAMPNS, 1);
  // No datagram is large enough to need fragments, and one that may not be split needs no id worked out for it.
  set_option(descriptor_, IPPROTO_IP, IP_MTU_DISCOVER, IP_PMTUDISC_PROBE);
  if (local.family == Address::Family::kIpv6) set_option(descriptor_, IPPROTO_IPV6, IPV6_V6ONLY, 0);
  if (bind(descriptor_, &raw.any, size) != 0) {
    const std::string cause = last_system_error();
    close(descriptor_);
    throw Failure("cannot listen on UDP " + to_string(local) + ": " + cause);
  }
}

UdpSocket::~UdpSocket() { close(descriptor_); }

size_t UdpSocket::grow_buffers(int bytes) {
  set_option(descriptor_, SOL_SOCKET, SO_RCVBUF, bytes);
  set_option(descriptor_, SOL_SOCKET, SO_SNDBUF, bytes);
  int granted = 0;
  socklen_t size = sizeof granted;
  getsockopt(descriptor_, SOL_SOCKET, SO_RCVBUF, &granted, &size);
  // Linux reports twice what it granted, the other half being for its own book-keeping.
  return granted / 2;
}

void UdpSocket::send(const Address& to, Bytes datagram) const {
  SocketAddress raw{};
  const socklen_t size = to_socket_address(to, raw);
  sendto(descriptor_, datagram.data(), datagram.size(), 0, &raw.any, size);
}

Address UdpSocket::local_address() const {
  SocketAddress raw{};
  socklen_t size = sizeof raw;
  getsockname(descriptor_, &raw.any, &size);
  return from_socket_address(raw);
}

uint64_t UdpSocket::drops() const {
  std::array<uint32_t, SK_MEMINFO_VARS> memory{};
  socklen_t size = sizeof memory;
  getsockopt(descriptor_, SOL_SOCKET, SO_MEMINFO, memory.data(), &size);
  return memory[SK_MEMINFO_DROPS];
}

DatagramBatch::DatagramBatch() {
  for (size_t i = 0; i < kSize; ++i) {
    slots[i].part = {slots[i].bytes.data(), slots[i].bytes.size()};
    headers[i].msg_hdr = {.msg_name = &slots[i].peer, .msg_iov = &slots[i].part, .msg_iovlen = 1};
  }
}

BatchReceiver::BatchReceiver() {
  for (size_t i = 0; i < DatagramBatch::kSize; ++i) prepare(i);
}

void BatchReceiver::prepare(size_t index) {
  msghdr& header = batch_.headers[index].msg_hdr;
  header.msg_namelen = sizeof(SocketAddress);
  header.msg_control = batch_.slots[index].control.data();
  header.msg_controllen = batch_.slots[index].control.size();
}

std::span<const Datagram> BatchReceiver::receive(const UdpSocket& socket) {
  const int count = recvmmsg(socket.descriptor(), batch_.headers.data(), DatagramBatch::kSize, 0, nullptr);
  if (count <= 0) return {};
  const Time now = system_clock().now();
  const Time wall = wall_time();
  for (int i = 0; i < count; ++i) {
    Duration age{};
    const cmsghdr* control = CMSG_FIRSTHDR(&batch_.headers[i].msg_hdr);
    if (control != nullptr && control->cmsg_type == SCM_TIMESTAMPNS) {
      timespec stamp{};
      std::memcpy(&stamp, CMSG_DATA(control), sizeof stamp);
      age = wall - Time{std::chrono::seconds(stamp.tv_sec) + Duration(stamp.tv_nsec)};
    }
    const DatagramBatch::Slot& slot = batch_.slots[i];
    received_[i] = {from_socket_address(slot.peer), Bytes(slot.bytes).first(batch_.headers[i].msg_len),
                    age > Duration::zero() && age < kMaxBelievableAge ? now - age : now};
    prepare(i);
  }
  return std::span(received_).first(count);
}

void BatchSender::send(const Address& to, Bytes datagram) {
  DatagramBatch::Slot& slot = batch_.slots[count_];
  std::memcpy(slot.bytes.data(), datagram.data(), datagram.size());
  slot.part.iov_len = datagram.size();
  batch_.headers[count_].msg_hdr.msg_namelen = to_socket_address(to, slot.peer);
  if (++count_ == DatagramBatch::kSize) flush();
}

void BatchSender::flush() {
  for (size_t sent = 0; sent < count_;) {
    const int accepted = sendmmsg(socket_.descriptor(), &batch_.headers[sent], count_ - sent, 0);
    // One bad destination must not cost the rest their datagrams.
    failures_ += accepted > 0 ? 0 : 1;
    sent += std::max(accepted, 1);
  }
  count_ = 0;
}

}  // namespace reckon
