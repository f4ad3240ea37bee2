#include "core/support/Process.h"

#include "core/support/Files.h"
#include "core/support/Limits.h"
#include "core/support/SharedBytes.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

namespace wb {
Result<ProcessResult> runProcess(const std::vector<std::string>& command) {
    WB_TRY(log, SharedBytes::create(0));
    std::vector<char*> arguments;
    arguments.reserve(command.size() + 1);
    for (const std::string& argument : command)
        arguments.push_back(const_cast<char*>(argument.c_str()));
    arguments.push_back(nullptr);
    std::string locale = "LC_ALL=C";
    std::vector<char*> variables{locale.data()};
    for (char** variable = environ; *variable; ++variable)
        if (!std::string_view(*variable).starts_with("LC_ALL="))
            variables.push_back(*variable);
    variables.push_back(nullptr);

    posix_spawn_file_actions_t actions{};
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    for (const int stream : {STDOUT_FILENO, STDERR_FILENO})
        posix_spawn_file_actions_adddup2(&actions, log.descriptor(), stream);
    pid_t process = 0;
    errno = posix_spawnp(&process, arguments[0], &actions, nullptr, arguments.data(), variables.data());
    posix_spawn_file_actions_destroy(&actions);
    int status = 0;
    if (process == 0 || TEMP_FAILURE_RETRY(waitpid(process, &status, 0)) != process)
        return fail(ErrorCode::Unavailable, "Cannot run {}: {}.", command[0], systemError());
    return ProcessResult{status == 0, readFile(log.path(), limits::logBytes).value_or("")};
}
} // namespace wb
