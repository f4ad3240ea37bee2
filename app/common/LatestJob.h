#pragma once
#include <QObject>

#include <condition_variable>
#include <functional>
#include <thread>

namespace wb {
/// A thread for one kind of work, of which only the latest counts. A new job stops the running one and replaces any
/// that waits, and the result of an outdated job is dropped.
class LatestJob : public QObject {
public:
    LatestJob();
    ~LatestJob() override;

    /// `work` runs on the thread, and must own all that it uses. `deliver` gets its result on this object's thread.
    template <typename Work, typename Deliver>
    void start(Work work, Deliver deliver) {
        enqueue([work = std::move(work), deliver = std::move(deliver)](const std::stop_token& stop) -> Delivery {
            auto result = std::make_shared<decltype(work(stop))>(work(stop));
            return [result, deliver] { deliver(std::move(*result)); };
        });
    }

    /// For news from within a job. It is dropped if the job is outdated by then.
    void post(const std::stop_token& stop, std::function<void()> action);
    void stop();
    bool isBusy() const { return m_isBusy; }

private:
    using Delivery = std::function<void()>;
    using Job = std::function<Delivery(const std::stop_token&)>;
    void enqueue(Job job);
    void serve(const std::stop_token& quit);

    std::mutex m_mutex;
    std::condition_variable_any m_wake;
    Job m_waiting;
    std::stop_source m_latest;
    bool m_isBusy = false;
    std::jthread m_thread;
};
} // namespace wb
