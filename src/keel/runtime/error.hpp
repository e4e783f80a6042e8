// Bad input, an unfit machine and a failed solution are Errors. A broken invariant is a
// logic_error.
#pragma once

#include <stdexcept>
#include <string>

namespace keel {

/// The program's exit status.
enum class Status {
  done = 0,
  failed = 1,  ///< A file could not be written, or keel has a fault.
  bad_input = 2,
  cannot_run = 3,  ///< This machine or build cannot run the job.
  solution_failed = 4,
};

/// A failure that the user can act on.
class Error : public std::runtime_error {
 public:
  /// `cause` gives the place and what is wrong; `remedy` is a sentence that says what to do.
  Error(Status status, const std::string& cause, const std::string& remedy)
      : Error(status, "keel: error: " + cause + "\n  " + remedy) {}

  /// An error whose text is already laid out, such as a list of problems in a deck.
  static Error verbatim(Status status, const std::string& report) { return {status, report}; }

  Status status() const { return status_; }

 private:
  Error(Status status, const std::string& report) : runtime_error(report), status_(status) {}

  Status status_;
};

/// Checks an invariant of keel's own code, or a precondition of a library call.
inline void require(bool holds, const char* what) {
  if (!holds) throw std::logic_error(what);
}

/// Turns the exception in flight into an Error. Call it inside a catch block.
Error current_error();

}  // namespace keel
