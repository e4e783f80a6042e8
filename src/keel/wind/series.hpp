// The files of a run that grow as it goes.
#pragma once

#include <deque>
#include <set>

#include "keel/wind/checksum.hpp"
#include "keel/wind/exodus_writer.hpp"
#include "keel/wind/job.hpp"
#include "keel/wind/named_fields.hpp"
#include "keel/wind/transfer.hpp"

namespace keel::wind {

struct OutputContext;

/// Gives each output its path, and sees that none replaces an input or another output.
class OutputFolder {
 public:
  OutputFolder(std::filesystem::path folder, const Job& job, const Mesh& mesh);

  /// Checks the name, and changes nothing on disk. Collective.
  std::filesystem::path reserve(const std::string& name, bool may_be_restart_file = false);

  /// Also makes any folder that the name needs, and tries writing there. Collective.
  std::filesystem::path claim(const std::string& name, bool may_be_restart_file = false);

  /// Of the rows in each text file, on the root. By these a restart knows its own run's rows.
  std::deque<Checksum> row_checksums;
  std::optional<std::vector<double>> row_checksums_at_restart;

 private:
  std::filesystem::path folder_;
  bool is_restart_;
  std::vector<std::filesystem::path> inputs_;
  std::set<std::filesystem::path> claimed_;
};

/// A text file of rows under a header. A restart adds to it. If it has later rows, another run's
/// or another header, it is first copied to NAME.old-1, and those rows are dropped.
class TextSeries {
 public:
  /// What dates a row: a time to ten digits in its first column, or a step in its second.
  enum class Stamp { time, step };

  /// Collective.
  TextSeries(const OutputContext& context, const std::string& name, std::string header,
             Stamp stamp = Stamp::time);

  /// Collective; the root's text counts.
  void append(const std::string& rows);

 private:
  void rewind(int column, double last, const std::optional<std::vector<double>>& known);

  std::filesystem::path path_;
  std::string header_;
  bool is_fresh_;
  Checksum& checksum_;
};

/// Where a netCDF file's records go. A restart adds to its run's last file if that has the same
/// layout and no later record. Otherwise it goes on in the next numbered file, and nothing is lost.
class RecordSeries {
 public:
  static constexpr const char* layout_attribute = "keel_layout";

  /// Collective.
  RecordSeries(std::filesystem::path path, std::string layout, const std::string& time_variable,
               const OutputContext& context);

  const std::filesystem::path& path() const { return path_; }
  const std::string& layout() const { return layout_; }

  /// True once, if the file is still to be made.
  bool needs_creating();

 private:
  std::filesystem::path path_;
  std::string layout_;
  bool is_new_ = true;
};

/// What all outputs draw on. Once the run is under way, the domain has little but its slab.
struct OutputContext {
  const Job& job;
  const Domain& domain;
  Solver& solver;
  NamedFields& fields;
  const NodeTransfer& transfer;
  OutputFolder& folder;
};

/// One kind of output, due every so many steps. Writing is collective.
struct Output {
  FileSeries when;
  std::function<std::filesystem::path()> write;
  bool is_for_any_stop = false;  ///< Also written when the run is stopped or asked for output.
};

template <class Writer>
Output output_of(const FileSeries& when, const std::shared_ptr<Writer>& writer) {
  return {when, [writer] { return writer->write(), std::filesystem::path(); }};
}

Output results_output(const OutputContext& context);
void add_monitors(const OutputContext& context, std::vector<Output>& outputs);
void add_probes(const OutputContext& context, std::vector<Output>& outputs);
void add_boundary_layer_files(const OutputContext& context, std::vector<Output>& outputs);

}  // namespace keel::wind
