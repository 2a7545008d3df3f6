// TensorFlow's servers always listen on every interface. Preloaded, this keeps them on 127.0.0.1.

#include <arpa/inet.h>
#include <dlfcn.h>

extern "C" int bind(int socket, const sockaddr* address, socklen_t size) noexcept {
  using Bind = int (*)(int, const void*, socklen_t);
  const auto real = reinterpret_cast<Bind>(dlsym(RTLD_NEXT, "bind"));
  if (address->sa_family == AF_INET) {
    auto local = *reinterpret_cast<const sockaddr_in*>(address);
    inet_pton(AF_INET, "127.0.0.1", &local.sin_addr);
    return real(socket, &local, sizeof local);
  }
  if (address->sa_family == AF_INET6) {
    auto local = *reinterpret_cast<const sockaddr_in6*>(address);
    inet_pton(AF_INET6, "::ffff:127.0.0.1", &local.sin6_addr);
    return real(socket, &local, sizeof local);
  }
  return real(socket, address, size);
}
