#include "keel/runtime/error.hpp"

#include <filesystem>
#include <new>

namespace keel {

Error current_error() {
  try {
    throw;
  } catch (const Error& error) {
    return error;
  } catch (const std::bad_alloc&) {
    return {Status::cannot_run, "the host ran out of memory",
            "Use more nodes, a smaller problem, or a higher memory limit."};
  } catch (const std::filesystem::filesystem_error& error) {
    return {Status::failed, error.what(), "Check the path, its permissions and the free space."};
  } catch (const std::exception& error) {
    return {Status::failed, std::string("internal fault: ") + error.what(),
            "This is a bug in keel. Please report it, with the command and its input."};
  }
}

}  // namespace keel
