#include "keel/runtime/kernel.hpp"
#include "keel/wind/momentum_kernels.hpp"
#include "keel/wind/pressure_kernels.hpp"

using namespace keel::wind;
using Pair = keel::Array<double, 2>;

KEEL_KERNEL(PlacePoints);
KEEL_KERNEL(TurnVolumes);
KEEL_KERNEL(TakeGradient<double>);
KEEL_KERNEL(TakeGradient<Vec3>);
KEEL_KERNEL(MixFields);
KEEL_KERNEL(ImposeTargets<double>);
KEEL_KERNEL(ImposeTargets<Vec3>);
KEEL_KERNEL(AssembleScalar);
KEEL_KERNEL(CorrectScalar);
KEEL_KERNEL(MultiplyBlocks);
KEEL_KERNEL(AssembleMomentum);
KEEL_KERNEL(SetVelocityTargets);
KEEL_KERNEL(TakeMassFluxes);
KEEL_KERNEL(AssignRoles);
KEEL_KERNEL(AssembleLaplacian);
KEEL_KERNEL(ProjectVelocity);
KEEL_KERNEL(LoadVolumes);
KEEL_KERNEL(DistanceFromPotential);
KEEL_KERNEL(keel::ReduceTiles<Pair, keel::Sum, SquareTerms<double>>);
KEEL_KERNEL(keel::ReduceTiles<Pair, keel::Sum, SquareTerms<Vec3>>);
KEEL_KERNEL(keel::ReduceTiles<Pair, keel::Sum, keel::StoredTerm<Pair>>);
