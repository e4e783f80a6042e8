// Only the runtime includes this.
#pragma once

#include <mpi.h>

namespace keel::ranks {

/// keel's own copy of the world communicator. Valid when there is more than one rank.
MPI_Comm communicator();

/// Throws an Error unless the MPI call succeeded.
void check(int result);

}  // namespace keel::ranks
