#include <fmt/core.h>

#include <cmath>
#include <memory>

#include "keel/cli/commands.hpp"
#include "keel/input/deck.hpp"
#include "keel/output/console.hpp"
#include "keel/output/files.hpp"
#include "keel/output/picture.hpp"
#include "keel/runtime/ranks.hpp"

namespace keel::cli {
namespace {

/// Hands the request to the engine that owns this kind of file.
void plot(PlotRequest request, const Engines& engines) {
  const Engine* const owner = owner_of(request.file, engines);
  const bool is_named = !request.output.empty();
  if (!is_named) request.output = std::filesystem::canonical(request.file).filename() += ".png";
  if (const auto& range = request.scale.range;
      range && !(range->first < range->second && std::isfinite(range->second - range->first) &&
                 (range->first > 0 || !request.scale.is_logarithmic))) {
    throw Error(Status::bad_input,
                fmt::format("--range {} {} is not a range", range->first, range->second),
                "Give the lower value first. With --log, it must be above 0.");
  }
  if (lower_case(request.output.extension().string()) != ".png") {
    throw Error(Status::bad_input,
                fmt::format("{} is not the name of a picture", request.output.string()),
                "End the name after -o in .png.");
  }
  ranks::on_root([&] { check_output(request.output, {request.file}); });
  if (owner == nullptr || !owner->plot) {
    throw Error(Status::bad_input,
                fmt::format("{} is not a kind of file that keel can draw", request.file.string()),
                "Give an output file of keel run or keel spectral inverse.");
  }
  owner->plot(request);
  if (!is_named) say("The picture is " + request.output.string());
}

}  // namespace

void add_plot_command(CommandLine& commands, const Engines& engines) {
  const auto request = std::make_shared<PlotRequest>();
  CLI::App& command =
      commands.add(commands.root(), "plot", "Draw a field of an output file as a PNG picture",
                   CommandLine::Needs::nothing, [=](Summary&) { plot(*request, engines); });
  command.add_option("file", request->file, "The file to draw")->required();
  command.add_option("-o,--output", request->output,
                     "The picture to write; by default FILE.png, here");
  command.add_option("--field", request->field, "The field to draw; by default the first");
  command.add_option_function<std::string>(
      "--slice", [request](const std::string& text) { request->slice = parse_slice(text); },
      "The plane to draw of a 3D field, such as z=0");
  command.add_flag("--log", request->scale.is_logarithmic, "Use a logarithmic scale");
  command.add_option("--range", request->scale.range,
                     "The lowest and the highest value of the scale");
  command.add_flag("--mesh", request->mesh, "Outline the blocks of the mesh");
}

}  // namespace keel::cli
