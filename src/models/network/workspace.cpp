#include "models/network/workspace.h"

namespace workings {

Workspace::Workspace(const Workspace& outer, size_t top_k, const Workspace* shared)
    : rows_(outer.pass_rows_ * top_k), pass_rows_(outer.pass_rows_), purpose_(outer.purpose_) {
  if (shared != nullptr) shared_ = shared->entries_;
}

View Workspace::add(std::string_view kind, const std::string& suffix, size_t cols, bool needed) {
  const View view = add_scratch(kind, rows_, cols, needed);
  if (needed) entries_.back().name = entries_.back().kind + suffix;
  return view;
}

View Workspace::add_scratch(std::string_view kind, size_t rows, size_t cols, bool needed) {
  if (!needed) return {};
  const bool reuses = !shared_.empty() && shared_[0].kind == kind && shared_[0].view.rows == rows &&
                      shared_[0].view.cols == cols;
  const View view = reuses ? shared_[0].view : memory_.emplace_back(rows, cols).view();
  shared_ = shared_.subspan(reuses ? 1 : shared_.size());
  entries_.push_back({std::string(kind), std::string(), view});
  return view;
}

LayerBuffers Workspace::add_outputs(const std::string& suffix, size_t cols, bool has_derivative) {
  const auto [training, recording, threads] = purpose_;
  return {.z = add("z", suffix, cols, recording),
          .a = add("a", suffix, cols),
          .derivative = add("derivative", suffix, cols, training && has_derivative),
          .da = add("da", suffix, cols, training && recording),
          .delta = add("delta", suffix, cols, training)};
}

ConstView Workspace::find(const std::string& name) const {
  const auto found = std::ranges::find(entries_, name, &Entry::name);
  return found == entries_.end() ? View{} : found->view;
}

void Workspace::record(Range rows, Recorder& recorder) const {
  for (const Entry& entry : entries_) {
    if (!entry.name.empty()) recorder.keep(entry.name, entry.view.slice(rows));
  }
}

}  // namespace workings
