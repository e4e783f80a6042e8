// AMReX's plotfiles, which yt, ParaView and VisIt read. docs/formats.md gives the layout.
#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "keel/flow/settings.hpp"
#include "keel/output/picture.hpp"

namespace keel::flow {

/// Cells of one level, counted from the domain's lower corner. In 2D, z is from 0 and of size 1.
struct PlotBox {
  Int3 lower;
  Int3 size;

  Index cells() const { return Index{size[0]} * size[1] * size[2]; }
};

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
                    const std::vector<std::vector<PlotBox>>& boxes, const FillBoxes& fill);

/// Whether this is the folder of a plotfile, or its Header.
bool is_plotfile(const std::filesystem::path& path);

/// Draws a slice of a plotfile, keel's or another AMReX program's. Collective.
void plot(const PlotRequest& request);

}  // namespace keel::flow
