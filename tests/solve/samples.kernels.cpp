#include "solve/samples.hpp"

#include "keel/runtime/kernel.hpp"
#include "keel/solve/bicgstab.hpp"
#include "keel/solve/cg.hpp"
#include "keel/solve/dense_vector.hpp"

namespace keel::test {

using solve::DenseVector;

template <class T>
struct ApplyTridiagonal {
  solve::DenseView<T> out;
  solve::DenseView<const T> in;
  Index size;
  Tridiagonal problem;
  bool inverse_diagonal;

  KEEL_HD void operator()(Index at) const {
    const Index i = at % size;
    const double diagonal = 2 + problem.growth * i;
    if (inverse_diagonal) return out.store(at, in.load(at) / diagonal);
    const double below = i > 0 ? in.load(at - 1) : 0;
    const double above = i + 1 < size ? in.load(at + 1) : 0;
    out.store(at,
              diagonal * in.load(at) - (1 + problem.drift) * below - (1 - problem.drift) * above);
  }
};

template <class T>
solve::Operator<DenseVector<T>> operator_of(const Tridiagonal& problem, bool inverse_diagonal) {
  if (inverse_diagonal && !problem.use_jacobi) return {};
  return [=](DenseVector<T>& out, const DenseVector<T>& in) {
    for_each(
        {.count = in.view().values.size(), .bytes = 2 * in.bytes()},
        ApplyTridiagonal<T>{out.view(), in.view(), in.layout().items, problem, inverse_diagonal});
  };
}

template <template <class...> class Method, class T>
solve::Report solve_with(const Tridiagonal& problem, DenseVector<double>& x,
                         const DenseVector<double>& b, const solve::Control& control) {
  const DenseVector<T> shape(b.layout().items, b.layout().systems);
  Method<DenseVector<T>, DenseVector<T>> method(
      shape.like(), shape.like(), operator_of<T>(problem, false), operator_of<T>(problem, true));
  return solve::solve(method, operator_of<double>(problem, false), x, b, control);
}

KEEL_LAUNCHES solve::Report solve_tridiagonal(const Tridiagonal& problem,
                                              std::vector<double>& values, int systems,
                                              const solve::Control& control) {
  DenseVector<double> b(std::ssize(values) / systems, systems);
  upload(b.view().values, values);
  DenseVector<double> x = b.like();
  const auto run = problem.use_bicgstab ? solve_with<solve::BiCgStab, double>
                   : problem.use_floats ? solve_with<solve::Cg, float>
                                        : solve_with<solve::Cg, double>;
  solve::Report report = run(problem, x, b, control);
  values = download(x.view().values);
  return report;
}

}  // namespace keel::test
