// A new observable in a program of your own: square Wilson loops in the x-t plane.
//
//   keel lattice generate --beta 6 --updates 90 --save-every 0
//   wilson_loops ckpoint_lat.100
//
// It runs on the GPU if there is one, and under mpirun.
#include <string>

#include "keel/lattice/expression.hpp"
#include "keel/lattice/gauge_file.hpp"
#include "keel/output/console.hpp"

using namespace keel;
using namespace keel::lattice;

namespace {

void print_loops(const GaugeField& u) {
  constexpr int x = 0;
  constexpr int t = 3;
  Field<ColourMatrix> along_x(u.lattice());
  Field<ColourMatrix> along_t(u.lattice());
  Field<ColourMatrix> top(u.lattice());
  Field<ColourMatrix> right(u.lattice());
  along_x = ColourMatrix::identity();
  along_t = ColourMatrix::identity();
  for (int size = 1; size <= 3; ++size) {
    along_x = u[x] * shift(along_x, x);
    along_t = u[t] * shift(along_t, t);
    top = along_x;
    right = along_t;
    for (int step = 0; step < size; ++step) {
      top = shift(top, t);
      right = shift(right, x);
    }
    const double loop = sum(real(trace(along_x * right * adjoint(along_t * top))));
    say("W(" + std::to_string(size) +
        ") = " + std::to_string(loop / (3.0 * u.lattice()->volume())));
  }
}

}  // namespace

KEEL_LAUNCHES int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  try {
    ranks::start();
    if (argc != 2) throw Error(Status::bad_input, "no gauge file", "Usage: wilson_loops FILE");
    print_loops(read_gauge_file(argv[1]).u);
    ranks::finish();
    return 0;
  } catch (...) {
    ranks::exit_with(current_error());
  }
}
