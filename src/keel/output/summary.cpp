#include "keel/output/summary.hpp"

#include <nlohmann/json.hpp>

#include "keel/output/files.hpp"
#include "keel/runtime/memory.hpp"
#include "keel/runtime/ranks.hpp"

namespace keel {

void Summary::set(const std::string& key, Value value) {
  for (auto& entry : entries_) {
    if (entry.first == key) {
      entry.second = std::move(value);
      return;
    }
  }
  entries_.emplace_back(key, std::move(value));
}

const Summary::Value& Summary::find(const std::string& key) const {
  for (const auto& entry : entries_) {
    if (entry.first == key) return entry.second;
  }
  throw std::out_of_range("the summary has no key " + key);
}

void Summary::write(const std::filesystem::path& path) {
  set("device", std::string(device().is_gpu ? "gpu" : "cpu"));
  set("peak_device_bytes", ranks::max(peak_device_bytes()));
  // `keel check` reports the number of ranks that it was asked about.
  nlohmann::ordered_json object{{"ranks", ranks::size()}};
  for (const auto& entry : entries_) {
    std::visit([&](const auto& value) { object[entry.first] = value; }, entry.second);
  }
  const auto on_bad_utf8 = nlohmann::json::error_handler_t::replace;
  ranks::on_root([&] { write_text_file(path, object.dump(2, ' ', false, on_bad_utf8) + "\n"); });
}

}  // namespace keel
