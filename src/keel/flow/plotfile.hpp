// AMReX's plotfiles, which yt, ParaView and VisIt read. docs/formats.md gives the layout.
#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "keel/flow/settings.hpp"
#include "keel/mesh/box.hpp"
#include "keel/output/picture.hpp"

namespace keel::flow {

/// The same on every rank.
struct PlotHeader {
  Domain domain;
  std::vector<int> ratios;  ///< From each level to the next.
  std::vector<std::string> fields;
  Moment moment;
};

/// Sets the values of `count` of this rank's boxes of a level, from box `first` on, as
/// [box][field][z][y][x]. It must not communicate, since ranks differ in their number of calls.
using FillBoxes =
    std::function<void(int level, std::size_t first, std::size_t count, std::span<double> values)>;

/// `boxes` holds this rank's boxes of each level, those under finer levels included. Levels from
/// the first that no rank has are left out. The folder appears whole or not at all, and replaces an
/// earlier plotfile but nothing else. Collective.
void write_plotfile(const std::filesystem::path& folder, const PlotHeader& header,
                    const std::vector<std::vector<mesh::Box>>& boxes, const FillBoxes& fill);

/// Whether this is the folder of a plotfile, or its Header.
bool is_plotfile(const std::filesystem::path& path);

/// Draws a slice of a plotfile, keel's or another AMReX program's. Collective.
void plot(const PlotRequest& request);

}  // namespace keel::flow
