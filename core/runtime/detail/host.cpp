#include "quadriga/core/runtime/detail/host.hpp"

#include <fmt/format.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <limits>
#include <memory>
#include <vector>

#ifdef _OPENMP
#include <omp.h>
#endif

#include "quadriga/core/runtime/error.hpp"
#include "quadriga/core/runtime/memory.hpp"

namespace quadriga {
namespace detail {
namespace {

constexpr double unlimited = std::numeric_limits<double>::infinity();

cpu_set_t affinity() {
  cpu_set_t cpus;
  if (sched_getaffinity(0, sizeof(cpus), &cpus) != 0) {
    throw SystemError(fmt::format("sched_getaffinity failed: {}", std::strerror(errno)));
  }
  return cpus;
}

Cores cores_of(cpu_set_t const& cpus) {
  Cores cores;
  for (std::size_t cpu = 0; cpu < cores.size(); ++cpu) {
    if (!CPU_ISSET(cpu, &cpus)) continue;
    std::ifstream siblings(fmt::format("/sys/devices/system/cpu/cpu{}/topology/thread_siblings_list", cpu));
    std::size_t first = 0;
    cores.set(siblings >> first ? first : cpu);
  }
  return cores;
}

/// The number after `key` in a file of "key number" lines.
double lookup(std::filesystem::path const& path, std::string const& key, double absent) {
  std::ifstream file(path);
  for (std::string word; file >> word;) {
    if (double value = 0; word == key && file >> value) return value;
  }
  return absent;
}

/// What the tightest of this process's control groups has left. Cached files do not count as taken, but shared
/// memory does, since it cannot be dropped.
double control_group_room() {
  struct Version {
    std::string mark, top, limit, taken, shared;
  };
  std::array const versions{
      Version{"0::/", "cgroup/", "memory.max", "anon", "shmem"},
      Version{":memory:/", "cgroup/memory/", "memory.limit_in_bytes", "total_rss", "total_shmem"}};
  std::ifstream groups("/proc/self/cgroup");
  double room = unlimited;
  for (std::string line; std::getline(groups, line);) {
    for (Version const& version : versions) {
      std::size_t const at = line.find(version.mark);
      if (at == std::string::npos) continue;
      std::filesystem::path folder = "/sys/fs";
      for (auto const& part : std::filesystem::path(version.top + line.substr(at + version.mark.size()))) {
        folder /= part;
        if (double limit = 0; std::ifstream(folder / version.limit) >> limit) {
          std::filesystem::path const counts = folder / "memory.stat";
          room = std::min(room, limit - lookup(counts, version.taken, 0) - lookup(counts, version.shared, 0));
        }
      }
    }
  }
  return room;
}

}  // namespace

Cores bound_cores() {
  cpu_set_t cpus = affinity();
#ifdef _OPENMP
  // Under OMP_PROC_BIND, OpenMP has narrowed this thread to one place already. Its places are the whole binding.
  for (int place = 0; place < omp_get_num_places(); ++place) {
    std::vector<int> members(omp_get_place_num_procs(place));
    omp_get_place_proc_ids(place, members.data());
    for (int const cpu : members) CPU_SET(cpu, &cpus);
  }
#endif
  return cores_of(cpus);
}

Cores allowed_cores() {
  // Asked for every processor, the kernel grants those that the job may use.
  cpu_set_t const bound = affinity();
  cpu_set_t all;
  std::memset(&all, 0xff, sizeof(all));
  if (sched_setaffinity(0, sizeof(all), &all) != 0) return cores_of(bound);
  cpu_set_t const allowed = affinity();
  if (sched_setaffinity(0, sizeof(bound), &bound) != 0) {
    throw SystemError(fmt::format("sched_setaffinity failed: {}", std::strerror(errno)));
  }
  return cores_of(allowed);
}

int threads_for(Cores const& own, std::span<Cores const> node) {
  double share = 0;
  for (std::size_t core = 0; core < own.size(); ++core) {
    if (own[core]) share += 1.0 / double(std::ranges::count_if(node, [&](Cores const& rank) { return rank[core]; }));
  }
  return std::max(1, static_cast<int>(share + 1e-9));
}

int idle_cores(Cores const& allowed, std::span<Cores const> node) {
  Cores idle = allowed;
  for (Cores const& rank : node) idle &= ~rank;
  return static_cast<int>(idle.count());
}

double free_address_bytes() {
  auto const room = [](auto resource, char const* taken) {
    rlimit limit{};
    if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return unlimited;
    return std::max(0.0, static_cast<double>(limit.rlim_cur) - 1024 * lookup("/proc/self/status", taken, 0));
  };
  return std::min(room(RLIMIT_AS, "VmSize:"), room(RLIMIT_DATA, "VmData:"));
}

std::size_t node_identity() {
  std::array<char, 256> name{};
  if (gethostname(name.data(), name.size() - 1) != 0) {
    throw SystemError(fmt::format("gethostname failed: {}", std::strerror(errno)));
  }
  return std::hash<std::string_view>()(name.data());
}

void advise_huge_pages(void const* data, std::size_t bytes) {
  constexpr std::size_t huge_page = std::size_t{1} << 21;
  void* first = const_cast<void*>(data);
  // It is only advice, and a kernel that has no huge pages may refuse it.
  if (std::align(huge_page, huge_page, first, bytes) != nullptr)
    madvise(first, bytes / huge_page * huge_page, MADV_HUGEPAGE);
}

}  // namespace detail

double free_host_bytes() {
  return std::min(1024 * detail::lookup("/proc/meminfo", "MemAvailable:", detail::unlimited),
                  detail::control_group_room());
}

double cached_file_bytes() {
  return 1024 *
         (detail::lookup("/proc/meminfo", "Active(file):", 0) + detail::lookup("/proc/meminfo", "Inactive(file):", 0));
}

std::string describe_bytes(double bytes) {
  constexpr std::array units{"bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  std::size_t unit = 0;
  for (; bytes >= 1000 && unit + 1 < units.size(); ++unit) bytes /= 1024;
  return fmt::format("{:.3g} {}", bytes, units[unit]);
}

}  // namespace quadriga
