#include <algorithm>
#include <sstream>
#include <utility>

#include "keel/runtime/ranks.hpp"
#include "keel/runtime/sizes.hpp"
#include "keel/spectral/direct_sum.hpp"
#include "keel/spectral/transi/session.hpp"

namespace keel::spectral::transi {
namespace {

using IntegerArrays = std::map<std::string, std::vector<int>>;

void list_waves(const Distribution& distribution, IntegerArrays& arrays) {
  const int truncation = distribution.truncation();
  arrays["nmyms"] = distribution.waves(ranks::rank());
  arrays["nasm0"].assign(truncation + 1, -99);
  arrays["npms"].assign(truncation + 1, -99);
  std::vector<int>& degrees = arrays["nvalue"];
  std::vector<int>& orders = arrays["mvalue"];
  int polynomials = 0;
  for (const int m : distribution.waves(ranks::rank())) {
    arrays["nasm0"][m] = static_cast<int>(degrees.size()) + 1;
    arrays["npms"][m] = std::exchange(polynomials, polynomials + truncation + 2 - m);
    for (int n = m; n <= truncation; ++n) degrees.insert(degrees.end(), 2, n);
    orders.resize(degrees.size(), m);
  }
  arrays["ndim0g"].resize(truncation + 1);
  int position = 1;
  for (int rank = 0; rank < distribution.ranks(); ++rank) {
    arrays["numpp"].push_back(static_cast<int>(distribution.waves(rank).size()));
    arrays["npossp"].push_back(position);
    arrays["nptrms"].push_back(static_cast<int>(arrays["nallms"].size()) + 1);
    for (const int m : distribution.waves(rank)) {
      arrays["nallms"].push_back(m);
      arrays["ndim0g"][m] = std::exchange(position, position + 2 * (truncation + 1 - m));
    }
  }
  arrays["npossp"].push_back(position);
  const std::vector<int>& highest = arrays["nnmeng"] =
      distribution.grid().highest_waves(truncation);
  for (int m = 0; m <= truncation; ++m) {
    arrays["ndglu"].push_back(
        static_cast<int>(std::ranges::count_if(highest, [m](int most) { return m <= most; }) / 2));
  }
}

void list_bands(const Distribution& distribution, IntegerArrays& arrays) {
  const Grid& grid = distribution.grid();
  std::vector<int>& starts = arrays["nsta"];
  arrays["nptrlat"].resize(grid.rings());
  arrays["ldsplitlat"].resize(grid.rings());
  arrays["n_regions"].assign(distribution.ranks(), 1);
  for (int rank = 0; rank < distribution.ranks(); ++rank) {
    const Interval band = distribution.points(rank);
    const int first = grid.ring_of(band.first);
    const int last = band.size() > 0 ? grid.ring_of(band.end - 1) : first - 1;
    arrays["ngptotl"].push_back(static_cast<int>(band.size()));
    arrays["nfrstlat"].push_back(first + 1);
    arrays["nlstlat"].push_back(last + 1);
    arrays["nptrfrstlat"].push_back(static_cast<int>(starts.size()) + 1);
    for (int ring = first; ring <= last; ++ring) {
      const Index from = std::max(band.first, grid.first_point(ring));
      starts.push_back(static_cast<int>(from - grid.first_point(ring)) + 1);
      arrays["nonl"].push_back(
          static_cast<int>(std::min(band.end, grid.first_point(ring + 1)) - from));
      starts.back() == 1 ? arrays["nptrlat"][ring] = static_cast<int>(starts.size())
                         : arrays["ldsplitlat"][ring] = 1;
    }
    arrays["nptrlstlat"].push_back(static_cast<int>(starts.size()));
    const Interval pairs = distribution.pairs(rank);
    arrays["nultpp"].push_back(2 * static_cast<int>(pairs.size()));
    arrays["nptrls"].push_back(distribution.pair_count() - static_cast<int>(pairs.end) + 1);
  }
  for (const char* name : {"nsta", "nonl"})
    arrays[name].resize(grid.rings() + distribution.ranks() - 1);
}

std::vector<double> real_array(const Resolution& resolution, const std::string& name) {
  const Distribution& distribution = resolution.transform.distribution();
  const int truncation = distribution.truncation();
  const std::vector<Latitude> latitudes = gaussian_latitudes(distribution.grid().rings());
  std::vector<double> values;
  if (name == "rlapin") {
    for (int n = -1; n <= truncation + 2; ++n)
      values.push_back(n < 1 ? 0 : -resolution.radius * resolution.radius / (n * (n + 1.0)));
  } else if (name == "rpnm") {
    const std::vector<int> highest = distribution.grid().highest_waves(truncation);
    const Index rings = distribution.pair_count();
    for (const int m : distribution.waves(ranks::rank())) {
      values.resize(values.size() + (truncation + 2 - m) * rings);
      for (int ring = 0; ring < rings; ++ring) {
        if (m > highest[ring]) continue;
        const std::vector<long double> column =
            legendre_functions(latitudes[ring], m, truncation + 1);
        for (Index k = 0; k < std::ssize(column); ++k)
          values.end()[ring - (k + 1) * rings] = static_cast<double>(column[k]);
      }
    }
  } else {
    for (const Latitude& latitude : latitudes)
      values.push_back(name == "rmu" ? latitude.sine : latitude.weight);
  }
  return values;
}

void inquire(Trans_t& trans, Resolution& resolution, const std::string& name) {
  static const std::map<std::string, int * Trans_t::*> integers{
      {"nmyms", &Trans_t::nmyms},
      {"nasm0", &Trans_t::nasm0},
      {"nvalue", &Trans_t::nvalue},
      {"mvalue", &Trans_t::mvalue},
      {"numpp", &Trans_t::numpp},
      {"npossp", &Trans_t::npossp},
      {"ndim0g", &Trans_t::ndim0g},
      {"nallms", &Trans_t::nallms},
      {"nptrms", &Trans_t::nptrms},
      {"ngptotl", &Trans_t::ngptotl},
      {"n_regions", &Trans_t::n_regions},
      {"nfrstlat", &Trans_t::nfrstlat},
      {"nlstlat", &Trans_t::nlstlat},
      {"nsta", &Trans_t::nsta},
      {"nonl", &Trans_t::nonl},
      {"nptrfrstlat", &Trans_t::nptrfrstlat},
      {"nptrlstlat", &Trans_t::nptrlstlat},
      {"nptrlat", &Trans_t::nptrlat},
      {"ldsplitlat", &Trans_t::ldsplitlat},
      {"nultpp", &Trans_t::nultpp},
      {"nptrls", &Trans_t::nptrls},
      {"nnmeng", &Trans_t::nnmeng},
      {"ndglu", &Trans_t::ndglu},
      {"npms", &Trans_t::npms}};
  static const std::map<std::string, double * Trans_t::*> reals{{"rmu", &Trans_t::rmu},
                                                                {"rgw", &Trans_t::rgw},
                                                                {"rlapin", &Trans_t::rlapin},
                                                                {"rpnm", &Trans_t::rpnm}};
  if (integers.contains(name)) {
    if (resolution.integers.empty()) {
      list_waves(resolution.transform.distribution(), resolution.integers);
      list_bands(resolution.transform.distribution(), resolution.integers);
    }
    trans.*integers.at(name) = resolution.integers.at(name).data();
  } else if (reals.contains(name)) {
    if (!resolution.reals.contains(name)) resolution.reals[name] = real_array(resolution, name);
    trans.*reals.at(name) = resolution.reals[name].data();
  } else if (name != "nfrstloff" && name != "nptrfloff" && name != "nlei3" && name != "nspolegl") {
    throw Refusal{TRANS_UNRECOGNIZED_ARG, "trans_inquire() does not know \"" + name + "\""};
  }
}

}  // namespace

void describe(const Distribution& distribution, Trans_t& trans) {
  const int rank = ranks::rank();
  IntegerArrays bands;
  list_bands(distribution, bands);
  trans.myproc = trans.my_region_NS = rank + 1;
  trans.nproc = trans.nprtrw = trans.nprtrns = trans.n_regions_NS = distribution.ranks();
  trans.n_regions_EW = trans.my_region_EW = 1;
  trans.nspec2 = static_cast<int>(distribution.spectral_size(rank));
  trans.nspec = trans.nspec2 / 2;
  trans.nspec2g = static_cast<int>(spectral_size(distribution.truncation()));
  trans.nspec2mx = static_cast<int>(ranks::max(Index{trans.nspec2}));
  trans.nump = static_cast<int>(distribution.waves(rank).size());
  trans.ngptot = bands["ngptotl"][rank];
  trans.ngptotg = static_cast<int>(distribution.grid().points());
  trans.ngptotmx = std::ranges::max(bands["ngptotl"]);
  trans.nfrstloff = bands["nfrstlat"][rank] - 1;
  trans.nptrfloff = bands["nptrfrstlat"][rank] - 1;
  trans.nlei3 = distribution.pair_count();
  trans.nspolegl = trans.nspec + trans.nump;
}

}  // namespace keel::spectral::transi

int trans_inquire(Trans_t* trans, const char* names) {
  using namespace keel::spectral::transi;
  return guarded([&] {
    Resolution& resolution = resolution_of(trans);
    if (names == nullptr) throw Refusal{TRANS_MISSING_ARG, "the list of names"};
    std::string list = names;
    std::ranges::replace(list, ',', ' ');
    std::istringstream words(list);
    for (std::string name; words >> name;) inquire(*trans, resolution, name);
  });
}
