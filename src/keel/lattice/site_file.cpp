#include "keel/lattice/site_file.hpp"

#include "keel/runtime/ranks.hpp"

namespace keel::lattice {
namespace {

Index sites_per_time(const Geometry& geometry) {
  return volume_of(geometry.local()) / geometry.local()[time_direction];
}

template <class T, class Work>
void split_into_runs(const Geometry& geometry, int time, std::span<T> slice, const Work& work) {
  const Int4& local = geometry.local();
  const Int4& origin = geometry.origin();
  const Int4& whole = geometry.extents();
  const int rows = local[0] < whole[0] ? 1 : local[1];
  const int planes = local[0] < whole[0] || local[1] < whole[1] ? 1 : local[2];
  const std::size_t length = slice.size() / sites_per_time(geometry) * local[0] * rows * planes;
  for (int z = 0; z < local[2]; z += planes) {
    for (int y = 0; y < local[1]; y += rows) {
      const Index plane = origin[2] + z + Index{whole[2]} * (origin[3] + time);
      work(origin[0] + whole[0] * (origin[1] + y + whole[1] * plane), slice.first(length));
      slice = slice.subspan(length);
    }
  }
}

}  // namespace

void for_each_run_read(const SiteArray<double>& array,
                       const std::function<void(Index, std::span<const double>)>& use) {
  const Geometry& geometry = *array.lattice();
  const Index sites = sites_per_time(geometry);
  for (int time = 0; time < geometry.local()[time_direction]; ++time) {
    const std::vector<double> slice = array.read_sites(time * sites, sites);
    split_into_runs(geometry, time, std::span(slice), use);
  }
}

void for_each_run_written(SiteArray<double>& array,
                          const std::function<void(Index, std::span<double>)>& fill) {
  const Geometry& geometry = *array.lattice();
  const Index sites = sites_per_time(geometry);
  std::vector<double> slice(sites * array.copies() * array.words());
  for (int time = 0; time < geometry.local()[time_direction]; ++time) {
    split_into_runs(geometry, time, std::span(slice), fill);
    array.write_sites(time * sites, slice);
  }
}

SharedFile::SharedFile(const std::filesystem::path& path) : draft_(PendingFile::draft_of(path)) {
  ranks::on_root([&] { pending_.emplace(path); });
}

void SharedFile::write(const std::function<void(const OpenFile&)>& work) const {
  ranks::together([&] {
    const OpenFile file(draft_, OpenFile::Mode::write);
    work(file);
    file.sync();
  });
}

void SharedFile::commit() {
  ranks::on_root([&] { pending_->commit(); });
}

}  // namespace keel::lattice
