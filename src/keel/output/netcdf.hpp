// A netCDF file that closes itself, and whose failures are Errors.
#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "keel/runtime/portability.hpp"

namespace keel {

/// Throws an Error with Status::bad_input about a data file.
[[noreturn]] void refuse_file(const std::filesystem::path& path, const std::string& cause,
                              const std::string& remedy);

class Netcdf {
 public:
  struct Dimension {
    std::string name;
    Index length;
    bool unlimited;
  };

  struct Variable {
    int id;
    std::string name;
    int type;
    std::vector<int> dimensions;
  };

  /// Where the values of a classic file lie, in bytes. They are big-endian.
  struct Layout {
    std::vector<Index> offsets;  ///< Of each variable, or of its first record.
    Index record_bytes = 0;
    Index records = 0;
    Index end = 0;
  };

  /// Stands for the file itself where a variable's attributes are meant.
  static constexpr int global = -1;

  /// Opens a file to read. One that is cut short is refused.
  explicit Netcdf(std::filesystem::path path);

  enum class Writing { small_variables, large_variables, more_records };

  /// Makes an existing file a new one in a classic format, or opens it for more records.
  /// A small variable, or each record of it, is under 4 GB.
  Netcdf(std::filesystem::path path, Writing writing);

  /// Creates a file of the same kind as `model`, with room for variables of `largest` bytes.
  Netcdf(std::filesystem::path path, const Netcdf& model, Index largest);

  Netcdf(const Netcdf&) = delete;
  Netcdf& operator=(const Netcdf&) = delete;
  ~Netcdf();

  const std::filesystem::path& path() const { return path_; }
  int id() const { return id_; }

  /// Throws unless a call of the library succeeded. `subject` names what it was about.
  void check(int code, const std::string& subject) const;

  Dimension dimension(int id) const;
  std::optional<int> find_dimension(const std::string& name) const;
  std::vector<Variable> variables() const;
  std::optional<Variable> find_variable(const std::string& name) const;

  Layout classic_layout() const;

  std::vector<std::string> attribute_names(int variable) const;
  std::string text(int variable, const char* attribute) const;             ///< Empty if absent.
  std::vector<double> numbers(int variable, const char* attribute) const;  ///< Likewise.

  /// All values of a variable, as stored.
  std::vector<double> read(const Variable& variable) const;

  /// A variable is a list of records, each of which spans its last `inner` dimensions.
  Index record_count(const Variable& variable, int inner) const;

  /// The lengths of the dimensions that count the records.
  std::vector<Index> outer_lengths(const Variable& variable, int inner) const;

  /// Unpacks the values, and gives NaN for those that are missing or outside the valid range.
  void read_record(const Variable& variable, int inner, Index record,
                   std::span<double> values) const;

  /// `outer` gives the outer_lengths() that the variable will have.

  void write_record(const Variable& variable, const std::vector<Index>& outer, Index record,
                    std::span<const double> values);

  /// Gives a variable the values of one of the same type and shape, a few megabytes at a time.
  void copy_values(const Variable& variable, const Netcdf& source, const Variable& original);

  int add_dimension(const Dimension& dimension);
  Variable add_variable(const std::string& name, int type, const std::vector<int>& dimensions);
  void set(int variable, const char* attribute, const std::string& text);
  void set(int variable, const char* attribute, int type, double number);

  /// Reports what the destructor cannot.
  void close();

 private:
  void create(int mode);
  void check_whole() const;

  std::filesystem::path path_;
  bool writing_;
  int id_ = -1;
};

}  // namespace keel
