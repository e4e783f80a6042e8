#include <memory>

#include "keel/cli/commands.hpp"
#include "keel/doctor/doctor.hpp"

namespace keel::cli {

void add_doctor_command(CommandLine& commands) {
  struct Arguments {
    std::string binary;
    std::string gpu;
  };
  const auto arguments = std::make_shared<Arguments>();
  const auto action = [arguments, &commands](Summary& summary) {
    if (arguments->binary.empty()) {
      return doctor::examine_machine(commands.device_options(), summary);
    }
    if (arguments->gpu.empty()) {
      select_device(commands.device_options());
      if (device().is_gpu) arguments->gpu = device().architecture;
    }
    if (const auto refusal = doctor::examine_binary(arguments->binary, arguments->gpu, summary)) {
      commands.write_summary(summary);
      throw Error(*refusal);
    }
  };
  CLI::App& command = commands.add(
      commands.root(), "doctor", "Test this machine and build, or say whether a program fits a GPU",
      CommandLine::Needs::nothing, action);
  CLI::Option* const binary =
      command.add_option("BINARY", arguments->binary, "A program or library to read, never to run");
  command.add_option("--gpu", arguments->gpu, "Judge against this GPU, such as sm_90 or gfx90a")
      ->needs(binary);
}

}  // namespace keel::cli
