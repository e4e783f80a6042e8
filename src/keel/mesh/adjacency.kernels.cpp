#include "keel/mesh/adjacency.hpp"
#include "keel/mesh/runs.hpp"

namespace keel::mesh {

/// Copies between a message and its places in `arrays` arrays that lie `stride` apart.
template <class T>
struct PostLayers {
  View<T> values;
  View<T> message;
  View<const int> places;
  int arrays;
  Index stride;
  bool unpacks;

  KEEL_HD void operator()(Index i) const {
    for (int array = 0; array < arrays; ++array) {
      T& stored = values[array * stride + places[i]];
      T& posted = message[i * arrays + array];
      unpacks ? stored = posted : posted = stored;
    }
  }
};

/// Walks a block's sides: x and y count within a side, and z counts the sides.
template <class T>
struct MatchFaces {
  AdjacencyView adjacency;
  FlatShape shape;
  View<T> faces;
  T factor;

  KEEL_INLINE void operator()(int block, const Int3& at) const {
    const int axis = at[2] / 2;
    const int side = at[2] % 2;
    if (adjacency.across(block, axis, side).relation != Relation::finer) return;
    const Int3& size = shape.cells();
    const int depth = side * (along(size, axis) - 1);
    const Int3 cell = axis == 0   ? Int3{depth, at[0], at[1]}
                      : axis == 1 ? Int3{at[0], depth, at[1]}
                                  : Int3{at[0], at[1], depth};
    if (cell[0] >= size[0] || cell[1] >= size[1] || cell[2] >= size[2]) return;
    T sum = 0;
    adjacency.for_each_finer_cell(size, block, cell, axis, side, [&](int slot, const Int3& fine) {
      sum += faces[shape.face(axis, slot, fine, 1 - side)];
    });
    faces[shape.face(axis, block, cell, side)] = factor * sum;
  }
};

template <class T>
void Adjacency::exchange(View<T> values, const FlatShape& shape, Points points) {
  if (ghosts_.empty()) return;
  Routes& routes = routes_for(shape, points == Points::cells);
  const int arrays = points == Points::faces ? dimensions_ : 1;
  const Index sent = routes.out.places.size() * arrays;
  const Index received = routes.in.places.size() * arrays;
  post_.reset(sent + received);
  const View<T> out = post_.view().as<T>().sub(0, sent);
  const View<T> in = post_.view().as<T>().sub(sent, received);
  const auto post = [&](const Route& route, View<T> message, bool unpacks) {
    for_each(
        {.count = route.places.size(), .bytes = message.size() * (2 * bytes_of<T> + 4)},
        PostLayers<T>{values, message, route.places.view(), arrays, shape.node_count(), unpacks});
  };
  post(routes.out, out, false);
  exchange_.start(out, routes.out.messages, in, routes.in.messages, arrays);
  exchange_.finish();
  post(routes.in, in, true);
}

template <class T>
void Adjacency::match_faces(View<T> faces, const FlatShape& shape, double factor) {
  if (!has_levels_) return;
  exchange(faces, shape, Points::faces);
  const Int3& size = shape.cells();
  const Int3 sides{max(size[0], size[1]), dimensions_ > 2 ? max(size[1], size[2]) : 1,
                   2 * dimensions_};
  walk(blocks_, sides, bytes_of<T>, MatchFaces<T>{view(), shape, faces, static_cast<T>(factor)});
}

template void Adjacency::exchange(View<float>, const FlatShape&, Points);
template void Adjacency::exchange(View<double>, const FlatShape&, Points);
template void Adjacency::match_faces(View<float>, const FlatShape&, double);
template void Adjacency::match_faces(View<double>, const FlatShape&, double);

}  // namespace keel::mesh
