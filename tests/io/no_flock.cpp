// Preloaded by the end-to-end tests, this makes every file system one that has no flock.
#include <cerrno>

extern "C" int flock(int /*file*/, int /*operation*/) {
  errno = ENOSYS;
  return -1;
}
