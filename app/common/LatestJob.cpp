#include "app/common/LatestJob.h"

#include <mutex>

namespace wb {
LatestJob::LatestJob() : m_thread([this](const std::stop_token& quit) { serve(quit); }) {}

LatestJob::~LatestJob() {
    stop();
}

void LatestJob::stop() {
    const std::scoped_lock lock(m_mutex);
    m_latest.request_stop();
    m_waiting = nullptr;
    m_isBusy = false;
}

void LatestJob::enqueue(Job job) {
    const std::scoped_lock lock(m_mutex);
    std::exchange(m_latest, {}).request_stop();
    m_waiting = std::move(job);
    m_isBusy = true;
    m_wake.notify_one();
}

void LatestJob::post(const std::stop_token& stop, std::function<void()> action) {
    const auto unlessOutdated = [stop, action = std::move(action)] {
        if (!stop.stop_requested())
            action();
    };
    QMetaObject::invokeMethod(this, unlessOutdated, Qt::QueuedConnection);
}

void LatestJob::serve(const std::stop_token& quit) {
    std::unique_lock lock(m_mutex);
    while (m_wake.wait(lock, quit, [this] { return m_waiting != nullptr; })) {
        Job job = std::exchange(m_waiting, nullptr);
        const std::stop_token stop = m_latest.get_token();
        lock.unlock();
        post(stop, [this, delivery = job(stop)] {
            m_isBusy = false;
            delivery();
        });
        job = nullptr;
        lock.lock();
    }
}
} // namespace wb
