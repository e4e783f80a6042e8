#include "keel/mesh/block_field.hpp"

#include <algorithm>

#include "keel/runtime/device.hpp"

namespace keel::mesh {
namespace {

/// Slots start on a GPU's cache lines.
Index spacing_of(Index values_per_slot) { return round_up<Index>(values_per_slot, 16); }

}  // namespace

BlockPool::BlockPool(const char* name, Index values_per_slot)
    : name_(name), values_per_slot_(values_per_slot) {}

Index BlockPool::bytes_for(Index values_per_slot, Index slots) {
  return checked_product(
      {slots, checked_product({spacing_of(values_per_slot), bytes_of<double>}) + bytes_of<Slot>});
}

Index BlockPool::growth_for(Index slots) const {
  if (slots <= capacity_) return 0;
  // Allocating stalls the device, so a pool that has had to grow takes some more.
  constexpr Index most_spare_bytes = Index{256} << 20;
  const Index spare = std::min(capacity_ / 8, most_spare_bytes / bytes_for(values_per_slot_, 1));
  return slots - capacity_ + spare;
}

Index BlockPool::bytes_to_reserve(Index slots) const {
  return bytes_for(values_per_slot_, growth_for(slots));
}

void BlockPool::reserve(Index slots) {
  const Index count = growth_for(slots);
  if (count == 0) return;
  const Index spacing = spacing_of(values_per_slot_);
  const View<double> chunk = chunks_.emplace_back(name_, checked_product({count, spacing})).view();
  // Halos copy all components, written or not, which a GPU's sanitizer would report. On a CPU the
  // threads that use a slot should be the first to touch it.
  if (device().is_gpu) zero(chunk);
  for (Index slot = count - 1; slot >= 0; --slot) {
    free_.push_back(chunk.sub(slot * spacing, values_per_slot_));
  }
  capacity_ += count;
}

Slot BlockPool::take() {
  if (free_.empty()) reserve(capacity_ + 1);
  const Slot slot = free_.back();
  free_.pop_back();
  return slot;
}

void BlockField::allocate(BlockPool& pool, int blocks) {
  release(pool);
  std::vector<Slot> slots(blocks);
  for (Slot& slot : slots) slot = pool.take();
  adopt(std::move(slots));
}

void BlockField::release(BlockPool& pool) {
  for (; !slots_.empty(); slots_.pop_back()) pool.give_back(slots_.back());
}

void BlockField::adopt(std::vector<Slot> slots) {
  slots_ = std::move(slots);
  table_.assign(slots_);
}

}  // namespace keel::mesh
