#include "core/team.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "core/bytes.hpp"

namespace shardgp {
namespace {

// A slice is short because mpirun may allow only a second between SIGTERM and SIGKILL.
constexpr double slice_seconds = 0.25;

using ControlWord = std::array<double, Team::control_size>;

}  // namespace

bool Team::run_slice(const Work& work) {
  try {
    const double end = now() + slice_seconds;
    while (work()) {
      if (now() > end) return true;
    }
  } catch (const std::exception& exception) {
    error_ = as_error(exception);
  }
  return false;
}

// Sums `buffer` over the ranks, with the control word in its last elements. Returns whether any
// rank has work left.
bool Team::sum_with_control(bool unfinished, std::span<double> buffer) {
  enum Slot { work_left, failed, stop_wanted, checkpoint };
  const auto control = buffer.last<control_size>();
  control[work_left] = unfinished ? 1 : 0;
  control[failed] = error_ ? 1 : 0;
  control[stop_wanted] = (stop_ && stop_()) || now() >= deadline_ ? 1 : 0;
  control[checkpoint] = std::exchange(wants_checkpoint_, false) ? 1 : 0;
  {
    const Profile::Scope scope(profile_, Phase::allreduce);
    reducer_.sum(buffer);
  }
  stopping_ = stopping_ || control[stop_wanted] > 0;
  checkpoint_requested_ = checkpoint_requested_ || control[checkpoint] > 0;
  if (control[failed] > 0) throw_first_error();
  if (control[work_left] > 0 && stopping_) throw Stopped();
  return control[work_left] > 0;
}

void Team::throw_first_error() {
  const auto error = std::exchange(error_, std::nullopt);
  const std::string first =
      combine(error ? static_cast<char>(error->fault()) + std::string(error->what()) : "",
              [](const auto& all) { return *std::ranges::find_if_not(all, &std::string::empty); });
  throw Error(static_cast<Fault>(first[0]), first.substr(1));
}

void Team::work_through(const Work& work) {
  ControlWord control{};
  bool unfinished = true;
  do {
    unfinished = unfinished && run_slice(work);
  } while (sum_with_control(unfinished, control));
}

void Team::sum_after(const Work& work, const std::function<void()>& pack, Vector& buffer) {
  const bool unfinished = run_slice(work);
  if (last_sum_was_long_) {
    ControlWord control{};
    last_sum_was_long_ = sum_with_control(unfinished, control);
  } else {
    if (!unfinished) pack();
    last_sum_was_long_ = sum_with_control(unfinished, elements(buffer));
    if (!last_sum_was_long_) return;
  }
  if (last_sum_was_long_) work_through([&] { return unfinished && work(); });
  pack();
  sum_with_control(false, elements(buffer));
}

void Team::each(const std::function<void()>& action) {
  work_through([&] {
    action();
    return false;
  });
}

void Team::together(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    error_ = error;
  }
  each([] {});
}

void Team::leader(const std::function<void()>& action) {
  each([&] {
    if (leads()) action();
  });
}

// A message has one byte more than it needs, so that an empty one can end the errands.
void Team::leader(const std::function<void(const Errand&)>& action, const Errand& errand) {
  const auto announce = [&](std::string message) {
    reducer_.broadcast(message, 0);
    return message;
  };
  std::exception_ptr error;
  if (leads()) {
    bool is_on_errand = false;
    try {
      action([&](const std::string& message) {
        announce(message + '.');
        is_on_errand = true;
        std::string result = errand(message);
        is_on_errand = false;
        return result;
      });
    } catch (const std::exception&) {
      if (is_on_errand) throw;  // the other ranks are throwing the same
      error = std::current_exception();
    }
  }
  for (std::string message = announce(""); !message.empty(); message = announce(""))
    errand(message.substr(0, message.size() - 1));
  each([&] {
    if (error) std::rethrow_exception(error);
  });
}

StateDict Team::from_leader(const std::function<StateDict()>& make) {
  StateDict entries;
  leader([&] { entries = make(); });
  if (size() == 1) return entries;
  std::string bytes = entries.to_bytes();
  reducer_.broadcast(bytes, 0);
  return leads() ? entries : StateDict::from_bytes(bytes);
}

void Team::stop_if_asked() {
  each([] {});
  if (stopping_) throw Stopped();
}

bool Team::all_equal(std::uint64_t mine) {
  std::string leaders(bytes_of(std::span(&mine, 1)));
  reducer_.broadcast(leaders, 0);
  return !any(from_bytes<std::uint64_t>(leaders)[0] != mine);
}

void Team::share(std::span<double> values) {
  if (!leads()) std::ranges::fill(values, 0);
  reducer_.sum(values);
}

std::string Team::combine(std::string bytes,
                          const std::function<std::string(const std::vector<std::string>&)>& fold) {
  const auto all = gather(std::move(bytes));
  std::string result = leads() ? fold(all) : "";
  reducer_.broadcast(result, 0);
  return result;
}

std::vector<std::string> Team::exchange(std::vector<std::string> parts) {
  const Profile::Scope scope(profile_, Phase::allreduce);
  return reducer_.exchange(std::move(parts));
}

void Team::share_in_groups(std::span<const Reducer::Part> parts, int group_size) {
  const Profile::Scope scope(profile_, Phase::allreduce);
  reducer_.share_in_groups(parts, group_size);
}

std::string Team::concatenate(std::string bytes) {
  return combine(std::move(bytes), [](const auto& parts) { return join(parts, ""); });
}

bool Team::take_checkpoint_request() { return std::exchange(checkpoint_requested_, false); }

void work_in_parts(RowRange rows, Index size, Team& team,
                   const std::function<bool(RowRange)>& visit) {
  Index next = rows.first;
  team.work_through([&] {
    const RowRange part{next, std::min(size, rows.end() - next)};
    next = part.end();
    return part.count > 0 && visit(part) && next < rows.end();
  });
}

}  // namespace shardgp
