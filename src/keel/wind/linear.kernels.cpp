#include <memory>

#include "keel/runtime/kernel.hpp"
#include "keel/solve/bicgstab.hpp"
#include "keel/solve/cg.hpp"
#include "keel/solve/orthomin.hpp"
#include "keel/wind/halo.hpp"
#include "keel/wind/krylov.hpp"
#include "keel/wind/matrix_kernels.hpp"

namespace keel::wind {

template <template <class...> class Method, class T>
Krylov<T> krylov_of(const Field<T>& shape, const Operator<T>& matrix,
                    const Operator<T>& preconditioner) {
  const auto method = std::make_shared<Method<Field<T>, Field<T>>>(shape.like(), shape.like(),
                                                                   matrix, preconditioner);
  const auto workspace = std::make_shared<solve::Workspace<Field<T>>>(shape);
  return [=](Field<T>& x, const Field<T>& b, const solve::Control& control) {
    return solve::solve(*method, matrix, x, b, control, *workspace);
  };
}

KEEL_LAUNCHES Krylov<double> conjugate_gradients(const Field<double>& shape,
                                                 const Operator<double>& matrix,
                                                 const Operator<double>& preconditioner) {
  return krylov_of<solve::Cg>(shape, matrix, preconditioner);
}

KEEL_LAUNCHES Krylov<double> bicgstab(const Field<double>& shape, const Operator<double>& matrix,
                                      const Operator<double>& preconditioner) {
  return krylov_of<solve::BiCgStab>(shape, matrix, preconditioner);
}

KEEL_LAUNCHES Krylov<Vec3> bicgstab(const Field<Vec3>& shape, const Operator<Vec3>& matrix,
                                    const Operator<Vec3>& preconditioner) {
  return krylov_of<solve::BiCgStab>(shape, matrix, preconditioner);
}

KEEL_LAUNCHES Krylov<double> orthomin(const Field<double>& shape, const Operator<double>& matrix,
                                      const Operator<double>& preconditioner) {
  return krylov_of<solve::Orthomin>(shape, matrix, preconditioner);
}

KEEL_LAUNCHES Krylov<Vec3> orthomin(const Field<Vec3>& shape, const Operator<Vec3>& matrix,
                                    const Operator<Vec3>& preconditioner) {
  return krylov_of<solve::Orthomin>(shape, matrix, preconditioner);
}

}  // namespace keel::wind

using namespace keel::wind;

KEEL_KERNEL(PackPoints);
KEEL_KERNEL(UnpackPoints);
KEEL_KERNEL(Multiply<double>);
KEEL_KERNEL(Multiply<Vec3>);
KEEL_KERNEL(ScaleRows<double>);
KEEL_KERNEL(ScaleRows<Vec3>);
KEEL_KERNEL(StartSweep);
KEEL_KERNEL(WholeRows<Smooth>);
KEEL_KERNEL(WholeRows<TakeResidual>);
KEEL_KERNEL(WholeRows<Restrict>);
KEEL_KERNEL(WholeRows<Prolong>);
KEEL_KERNEL(SplitRows<Smooth>);
KEEL_KERNEL(SplitRows<TakeResidual>);
KEEL_KERNEL(SplitRows<Restrict>);
KEEL_KERNEL(SplitRows<Prolong>);
KEEL_KERNEL(DenseProduct);
