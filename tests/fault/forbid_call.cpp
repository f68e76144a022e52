// forbid_call CALL PROGRAM [ARGUMENT...] runs a program that is killed if it makes that system call, as under
// systemd's SystemCallFilter.
#include <seccomp.h>
#include <unistd.h>

int main(int argc, char** argv) {
  void* const filter = seccomp_init(SCMP_ACT_ALLOW);
  if (argc > 2 &&
      seccomp_rule_add(filter, SCMP_ACT_KILL_PROCESS, seccomp_syscall_resolve_name(argv[1]), 0) == 0 &&
      seccomp_load(filter) == 0)
    execv(argv[2], argv + 2);
  return 127;
}
