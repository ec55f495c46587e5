#include "os/child.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
#include <array>
#include <cerrno>
#include <csignal>

namespace reckon {
namespace {

/// For work that waits, and so takes no CPU.
constexpr unsigned kLongestSeconds = 10;

[[noreturn]] void be_the_child(const std::function<std::string()>& work, int output) {
  // Its death is expected, so it leaves neither last words nor a core.
  for (const int number : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP, SIGALRM})
    (void)std::signal(number, SIG_DFL);
  prctl(PR_SET_DUMPABLE, 0);
  const rlimit one_second{1, 1};
  setrlimit(RLIMIT_CPU, &one_second);
  alarm(kLongestSeconds);
  const std::string result = work();
  _exit(write(output, result.data(), result.size()) == static_cast<ssize_t>(result.size()) ? 0 : 1);
}

}  // namespace

std::string run_in_child(const std::function<std::string()>& work) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return "";
  const pid_t child = fork();
  if (child == 0) be_the_child(work, ends[1]);
  close(ends[1]);
  std::string output;
  std::array<char, 4096> buffer{};
  for (ssize_t size = 0; (size = TEMP_FAILURE_RETRY(read(ends[0], buffer.data(), buffer.size()))) > 0;)
    output.append(buffer.data(), size);
  close(ends[0]);
  int status = -1;
  if (child > 0) TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
  return status == 0 ? output : "";
}

}  // namespace reckon
