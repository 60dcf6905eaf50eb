#include "core/parallel.h"

#include <atomic>
#include <exception>
#include <mutex>
#include <system_error>
#include <thread>

namespace oddpoint {
namespace {

// Starting and joining a thread costs about a fifth of this.
constexpr double kCyclesPerThread = 1e6;
constexpr std::chrono::milliseconds kPollInterval{50};

}  // namespace

void Runner::run(Index count, double cycles, const std::function<void(Index)>& task) {
  const double step = std::exchange(step_, 0);
  const double steps = std::exchange(steps_, 1);
  std::atomic<Index> next{0};
  std::exception_ptr failure;
  std::mutex failure_lock;

  const auto guarded = [&](const auto& action) {
    try {
      action();
    } catch (...) {
      next = count;
      const std::lock_guard<std::mutex> hold(failure_lock);
      if (!failure) failure = std::current_exception();
    }
  };
  const auto work = [&](bool is_main) {
    for (Index i = next++; i < count; i = next++) {
      task(i);
      if (is_main) poll((step + static_cast<double>(i + 1) / static_cast<double>(count)) / steps);
    }
  };

  const Index threads = std::min({threads_, count, static_cast<Index>(cycles / kCyclesPerThread)});
  std::vector<std::thread> helpers;
  guarded([&] {
    for (Index i = 1; i < threads; ++i) {
      try {
        helpers.emplace_back([&] { guarded([&] { work(false); }); });
      } catch (const std::system_error&) {
        break;  // The system allows no more threads, so those that did start do all the tasks.
      }
    }
    work(true);
  });
  for (std::thread& helper : helpers) helper.join();
  if (failure) std::rethrow_exception(failure);
}

void Runner::set_step(Index step, Index steps) {
  step_ = static_cast<double>(step);
  steps_ = static_cast<double>(steps);
}

void Runner::poll(double share_done) {
  const Clock::time_point now = Clock::now();
  if (now - last_poll_ < kPollInterval) return;
  last_poll_ = now;
  poll_(share_done);
}

}  // namespace oddpoint
