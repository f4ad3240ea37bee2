#pragma once
#include "app/insight/OnDemandPanel.h"
#include "core/insight/Events.h"
#include "core/insight/Replayer.h"

#include <QLabel>
#include <QLineEdit>
#include <QListView>
#include <QStringListModel>

namespace wb {
/// Why is this value here? On the left the writes to one element, on the right the path of one thread.
class HistoryPanel : public OnDemandPanel {
    Q_OBJECT
public:
    HistoryPanel();
    /// Lists its writes, and follows the thread that made the last.
    void examine(const std::string& buffer, uint64_t element);

signals:
    void originFound(const std::string& buffer, uint64_t element, const QString& origin);
    void readsFound(const wb::ElementSets& elements);
    void locationRequested(const wb::Location& location);
    void elementRequested(const std::string& buffer, uint64_t element);
    void sharedArraysRequested(const std::vector<wb::Buffer>& arrays);

private:
    /// Events, and a line of text for each.
    struct Story {
        std::vector<Event> events;
        QStringList lines;
        QString summary;
        ElementSets reads;
    };
    struct Half {
        QListView* list = nullptr;
        QStringListModel* model = nullptr;
        std::vector<Event> events;
        void show(const Story& story);
    };
    static Story storyOfWrites(Answer answer, const Report& run, const Inquiry& inquiry);
    static Story storyOfPath(Answer answer, const Report& run);
    Half makeHalf(const char* name, void (HistoryPanel::*onChosen)(const Event&));
    void fill() override;
    void ask(const Inquiry& inquiry, const std::function<void(const Story&)>& present);
    void follow(ThreadId thread);
    void followTypedThread();
    void onWriteChosen(const Event& write);
    void onStepChosen(const Event& event);

    QLabel* m_title;
    QLineEdit* m_thread;
    QLineEdit* m_block;
    Half m_writes;
    Half m_path;
    std::optional<Inquiry> m_examined;
    ReportPointer m_launch; ///< That the lists are about: the run, or one launch of a program. May be null.
    std::shared_ptr<Replayer> m_replayer = std::make_shared<Replayer>();
};
} // namespace wb
