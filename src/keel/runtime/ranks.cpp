#include "keel/runtime/ranks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <thread>

#include "keel/runtime/mpi_api.hpp"
#include "keel/runtime/profile.hpp"
#include "keel/runtime/sizes.hpp"
#include "keel/runtime/stopwatch.hpp"

#if __has_include(<mpi-ext.h>)
#include <mpi-ext.h>
#endif

namespace keel::ranks {
namespace {

struct World {
  bool joined = false;
  bool owns_mpi = false;
  MPI_Comm work = MPI_COMM_NULL;
  MPI_Comm failures = MPI_COMM_NULL;  // Apart, because `work` may be in any state after an error.
  int rank = 0;
  int size = 1;
  int node_rank = 0;
  int node_size = 1;
} world;

bool launched() {
  const std::array set_by_launchers{"OMPI_COMM_WORLD_SIZE", "PMI_RANK", "PMIX_RANK", "PALS_RANKID"};
  const char* const slurm_tasks = std::getenv("SLURM_STEP_NUM_TASKS");
  return (slurm_tasks != nullptr && std::string(slurm_tasks) != "1") ||
         std::any_of(set_by_launchers.begin(), set_by_launchers.end(),
                     [](const char* name) { return std::getenv(name) != nullptr; });
}

/// Tasks that MPI cannot join would each run the whole job, into the same files.
void refuse_lone_task() {
  for (const char* const name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"}) {
    const char* const tasks = std::getenv(name);
    if (tasks == nullptr) continue;
    if (std::strtol(tasks, nullptr, 10) <= 1) return;
    throw Error(
        Status::cannot_run,
        fmt::format("the launcher started {} tasks, but {} sees only this one", tasks, library()),
        fmt::format("Use that library's mpirun, or srun with --mpi=pmix or pmi2. If the "
                    "tasks are separate jobs, unset {}.",
                    name));
  }
}

bool library_is_gpu_aware() {
#if defined(KEEL_CUDA) && defined(OMPI_HAVE_MPI_EXT_CUDA)
  return MPIX_Query_cuda_support() != 0;
#elif defined(KEEL_HIP) && defined(OMPI_HAVE_MPI_EXT_ROCM)
  return MPIX_Query_rocm_support() != 0;
#elif defined(MPIX_GPU_SUPPORT_CUDA)
  int supported = 0;
#ifdef KEEL_HIP
  MPIX_GPU_query_support(MPIX_GPU_SUPPORT_HIP, &supported);
#else
  MPIX_GPU_query_support(MPIX_GPU_SUPPORT_CUDA, &supported);
#endif
  return supported != 0;
#else
  return false;
#endif
}

bool completes_within(MPI_Request& request, double seconds) {
  for (const Stopwatch watch; watch.seconds() < seconds;) {
    int done = 0;
    MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    if (done != 0) return true;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return false;
}

/// Of the ranks that failed while others did not, the lowest speaks. The rest wait to be ended.
void wait_unless_lowest_failure() {
  MPI_Request request = MPI_REQUEST_NULL;
  for (int higher = world.rank + 1; higher < world.size; ++higher) {
    MPI_Isend(nullptr, 0, MPI_BYTE, higher, 0, world.failures, &request);
    MPI_Request_free(&request);
  }
  MPI_Irecv(nullptr, 0, MPI_BYTE, MPI_ANY_SOURCE, 0, world.failures, &request);
  if (completes_within(request, 0.5)) std::this_thread::sleep_for(std::chrono::seconds(30));
}

template <class T>
void reduce_in_place(std::span<T> values, MPI_Datatype type, MPI_Op operation) {
  if (world.size == 1) return;
  ++traffic.collectives;
  check(MPI_Allreduce(MPI_IN_PLACE, values.data(), checked_int(std::ssize(values), "a reduction"),
                      type, operation, world.work));
}

/// One that all ranks throw at once.
struct SharedError : Error {
  explicit SharedError(const Error& error) : Error(error) {}
};

}  // namespace

MPI_Comm communicator() { return world.work; }

void check(int result) {
  if (result == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  MPI_Error_string(result, text.data(), &length);
  throw Error(Status::failed, fmt::format("MPI failed on rank {}: {}", world.rank, text.data()),
              "Run keel doctor under the same launcher to test the exchange between ranks.");
}

void start() {
  int running = 0;
  MPI_Initialized(&running);
  if (world.joined || (running == 0 && !launched())) return;
  if (running == 0) {
    int provided = 0;
    check(MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided));
    world.owns_mpi = true;
  }
  check(MPI_Comm_dup(MPI_COMM_WORLD, &world.work));
  check(MPI_Comm_dup(MPI_COMM_WORLD, &world.failures));
  check(MPI_Comm_set_errhandler(world.work, MPI_ERRORS_RETURN));
  check(MPI_Comm_rank(world.work, &world.rank));
  check(MPI_Comm_size(world.work, &world.size));
  MPI_Comm node = MPI_COMM_NULL;
  check(MPI_Comm_split_type(world.work, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node));
  check(MPI_Comm_rank(node, &world.node_rank));
  check(MPI_Comm_size(node, &world.node_size));
  check(MPI_Comm_free(&node));
  world.joined = true;
  if (world.owns_mpi && world.size == 1) refuse_lone_task();
}

void finish() {
  if (world.owns_mpi) MPI_Finalize();
  world = {};
}

void exit_with(const Error& error) {
  const int status = static_cast<int>(error.status());
  std::fflush(stdout);
  if (world.size > 1) {
    MPI_Request all_failed = MPI_REQUEST_NULL;
    MPI_Ibarrier(world.failures, &all_failed);
    if (!completes_within(all_failed, 3)) {
      wait_unless_lowest_failure();
      fmt::print(stderr, "{}\n  This happened on rank {} of {}.\n", error.what(), world.rank,
                 world.size);
      MPI_Abort(MPI_COMM_WORLD, status);
    }
  }
  if (is_root()) fmt::print(stderr, "{}\n", error.what());
  finish();
  std::_Exit(status);
}

int rank() { return world.rank; }
int size() { return world.size; }
int node_rank() { return world.node_rank; }
int node_size() { return world.node_size; }

std::string library() {
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text{};
  int length = 0;
  MPI_Get_library_version(text.data(), &length);
  const std::string version = text.data();
  return version.substr(0, version.find_first_of(",\n"));
}

bool gpu_aware() {
  const char* const setting = std::getenv("KEEL_GPU_AWARE_MPI");
  if (setting == nullptr) return world.joined && library_is_gpu_aware();
  const std::string value = setting;
  if (value != "0" && value != "1") {
    throw Error(Status::bad_input, fmt::format("KEEL_GPU_AWARE_MPI is \"{}\"", value),
                "Set it to 0 or 1, or unset it to let the MPI library say.");
  }
  return value == "1";
}

void barrier() {
  if (world.size > 1) check(MPI_Barrier(world.work));
}

void together(const std::function<void()>& work) {
  if (world.size == 1) return work();
  std::string failure;  // The status as one character, then the text.
  try {
    work();
  } catch (...) {
    const Error error = current_error();
    failure = static_cast<char>(error.status()) + std::string(error.what());
  }
  const Index first = world.size - max(Index{failure.empty() ? 0 : world.size - world.rank});
  if (first == world.size) return;
  failure = gather_text(world.rank == first ? failure : "")[first];
  throw SharedError(Error::verbatim(static_cast<Status>(failure[0]), failure.substr(1)));
}

bool all_threw() {
  try {
    throw;
  } catch (const SharedError&) {
    return true;
  } catch (...) {
    return world.size == 1;
  }
}

Index sum(Index value) {
  reduce_in_place(std::span(&value, 1), MPI_INT64_T, MPI_SUM);
  return value;
}

Index max(Index value) {
  reduce_in_place(std::span(&value, 1), MPI_INT64_T, MPI_MAX);
  return value;
}

double max(double value) {
  reduce_in_place(std::span(&value, 1), MPI_DOUBLE, MPI_MAX);
  return value;
}

void max(std::span<unsigned long long> values) {
  reduce_in_place(values, MPI_UNSIGNED_LONG_LONG, MPI_MAX);
}

/// MPI's own sum has no fixed order. A short list goes whole to every rank; of a long one, each
/// rank adds up a share, so that memory does not grow with the ranks.
void sum(std::span<double> values) {
  if (world.size == 1) return;
  constexpr Index most_gathered = 1 << 14;
  const bool is_short = std::ssize(values) * world.size <= most_gathered;
  const int share =
      checked_int(ceil_div<Index>(std::ssize(values), is_short ? 1 : world.size), "a reduction");
  std::vector<double> all(Index{share} * world.size);
  const auto gather_all = [&](const double* mine) {
    ++traffic.collectives;
    check(MPI_Allgather(mine, share, MPI_DOUBLE, all.data(), share, MPI_DOUBLE, world.work));
  };
  if (is_short) {
    gather_all(values.data());
  } else {
    std::copy(values.begin(), values.end(), all.begin());
    ++traffic.collectives;
    check(MPI_Alltoall(MPI_IN_PLACE, 0, MPI_DOUBLE, all.data(), share, MPI_DOUBLE, world.work));
  }
  std::vector<double> sums(share);
  for (std::size_t i = 0; i < all.size(); ++i) sums[i % share] += all[i];
  if (!is_short) gather_all(sums.data());
  std::copy_n((is_short ? sums : all).begin(), values.size(), values.begin());
}

std::vector<std::byte> gather_bytes(std::span<const std::byte> mine) {
  if (world.size == 1) return {mine.begin(), mine.end()};
  const char* const what = "the size of a gathered list";
  const int count = checked_int(std::ssize(mine), what);
  std::vector<int> counts(world.size);
  ++traffic.collectives;
  check(MPI_Allgather(&count, 1, MPI_INT, counts.data(), 1, MPI_INT, world.work));
  std::vector<int> offsets;
  Index total = 0;
  for (const int bytes : counts) {
    offsets.push_back(checked_int(total, what));
    total += bytes;
  }
  std::vector<std::byte> all(total);
  if (total == 0) return all;
  check(MPI_Allgatherv(mine.data(), count, MPI_BYTE, all.data(), counts.data(), offsets.data(),
                       MPI_BYTE, world.work));
  return all;
}

std::vector<std::string> gather_text(const std::string& mine) {
  const std::vector<char> all = gather(std::vector<char>(mine.begin(), mine.end()));
  std::vector<std::string> texts;
  auto next = all.begin();
  for (const Index length : gather(std::vector<Index>{std::ssize(mine)})) {
    texts.emplace_back(next, next + length);
    next += length;
  }
  return texts;
}

}  // namespace keel::ranks
