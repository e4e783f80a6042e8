// Runs of the wind engine, and their files.
#pragma once

#include <string>
#include <vector>

#include "keel/wind/tensor.hpp"
#include "support/program.hpp"

namespace keel::test {

using Words = std::vector<std::string>;
using Numbers = std::vector<double>;

std::string wind_example(const std::string& name);

/// Overrides of the realm, of its solution options, and of the time integrator.
std::string in_realm(const std::string& rest);
std::string in_options(const std::string& rest);
std::string in_time(const std::string& rest);
std::string steps(int count);

Words operator+(Words first, const Words& second);

/// Runs a deck as the program would, in this process, with its files in `folder`.
nlohmann::json run_wind(const Folder& folder, const std::string& deck, const Words& overrides);

/// The text of the Error that such a run ends in.
std::string failure_of(Status status, const std::string& deck, const Words& overrides);

/// A nodal variable of an Exodus file. Record -1 is the last.
Numbers nodal(const std::filesystem::path& path, const std::string& name, int record = -1);
std::vector<wind::Vec3> nodes_in(const std::filesystem::path& path);

/// The numbers of each line that has any, without the words between them.
std::vector<Numbers> table_in(const std::filesystem::path& path);

double largest_difference(const Numbers& a, const Numbers& b);
double largest_difference(const Numbers& a, double b);

/// A box with an inflow, an outlet and walls, for tests to vary. Its side sets are left, right,
/// bottom and top.
std::string channel_deck(const Folder& folder);

/// Unpacks one of Nalu-Wind's meshes into folder/mesh, and returns its path.
std::filesystem::path unpack_mesh(const Folder& folder, const std::string& name);

/// A coarse version of examples/wind/cylinder.yaml.
Words small_cylinder();

/// A coarse version of examples/wind/boundary_layer.yaml.
Words small_boundary_layer();

/// A coarse version of examples/wind/plate.yaml.
Words small_plate();

}  // namespace keel::test
