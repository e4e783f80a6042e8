// The files of a run that grow as it goes.
#pragma once

#include <deque>

#include "keel/output/output_folder.hpp"
#include "keel/output/text_series.hpp"
#include "keel/wind/checksum.hpp"
#include "keel/wind/exodus_writer.hpp"
#include "keel/wind/job.hpp"
#include "keel/wind/named_fields.hpp"
#include "keel/wind/transfer.hpp"

namespace keel::wind {

struct OutputContext;

/// Keeps outputs from replacing the deck or the mesh.
OutputFolder folder_for(const std::filesystem::path& path, const Job& job, const Mesh& mesh);

/// The inputs that the restart file may be.
std::vector<std::filesystem::path> resumed_files(const Job& job);

/// The text files that grow. A restart knows its own run's rows by their checksums. Collective.
class RowFiles {
 public:
  /// What dates a row: a time to ten digits in its first column, or a step in its second.
  enum class Stamp { time, step };

  class File {
   public:
    File(const OutputContext& context, const std::string& name, std::string header, Stamp stamp);

    /// The root's text counts.
    void append(const std::string& rows) {
      checksum_.add<char>(rows);
      text_.append(rows);
    }

   private:
    friend class RowFiles;

    TextSeries text_;
    Checksum checksum_;
  };

  File& add(const OutputContext& context, const std::string& name, std::string header,
            Stamp stamp = Stamp::time) {
    return files_.emplace_back(context, name, std::move(header), stamp);
  }

  Index count() const { return std::ssize(files_); }

  /// Writes the rows that are waiting, and returns each file's checksum.
  std::vector<double> flush();

  std::optional<std::vector<double>> checksums_at_restart;

 private:
  std::deque<File> files_;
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
  RowFiles& row_files;
};

/// One kind of output, due every so many steps. Writing is collective.
struct Output {
  FileSeries when;
  std::function<std::filesystem::path()> write;
  bool is_for_any_stop = false;  ///< Also written at the end, on a stop, and on request.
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
