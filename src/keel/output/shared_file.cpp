#include "keel/output/shared_file.hpp"

#include "keel/runtime/ranks.hpp"

namespace keel {

SharedFile::SharedFile(const std::filesystem::path& path) : draft_(PendingFile::draft_of(path)) {
  ranks::on_root([&] { pending_.emplace(path); });
}

void SharedFile::write(const std::function<void(const OpenFile&)>& work) const {
  ranks::together([&] {
    const OpenFile file(draft_, OpenFile::Mode::write);
    work(file);
    file.sync();
  });
}

void SharedFile::write_piece(const std::function<void(const OpenFile&)>& work) {
  ranks::together(
      [&] { work(unsynced_ ? *unsynced_ : unsynced_.emplace(draft_, OpenFile::Mode::write)); });
}

void SharedFile::commit() {
  if (unsynced_) ranks::together([&] { unsynced_->sync(); });
  ranks::on_root([&] { pending_->commit(); });
}

}  // namespace keel
