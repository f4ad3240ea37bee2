#pragma once
#include "app/common/LatestJob.h"
#include "app/document/Document.h"
#include "core/insight/Sweep.h"

#include <QPointer>
#include <QTimer>

namespace wb {
/// Decides when the current document is compiled and run, and does that off the window's thread.
class RunController : public QObject {
    Q_OBJECT
public:
    struct Settings {
        std::string device = "auto";
        std::string architecture;
        LaunchOptions options;
        bool isLive = false;
    };

    /// `unsavedFiles` gives the texts of the open tabs that differ from the disk.
    RunController(Engine& engine, std::function<std::vector<Source>()> unsavedFiles);

    /// Follows this document's edits from now on.
    void setDocument(Document* document);
    const Settings& settings() const { return m_settings; }
    void setSettings(const Settings& settings);
    /// The user's own command, and the only thing that runs host code.
    void run();
    /// Runs a kernel, but only builds a program.
    void preview();
    void tryAwkwardSizes();
    /// Times the latest run, for longer than happens by itself.
    void timeAgain();
    void sweep(const std::vector<SweepAxis>& axes);
    void stop();
    void survey();
    bool isRunning() const { return m_running.isBusy(); }
    bool isChecking() const { return m_checking.isBusy() || m_firstPaint.isActive(); }
    /// Nothing runs, is being compiled, checked or timed, or waits for a pause in the typing.
    bool isIdle() const {
        return !isRunning() && !isChecking() && !m_timing.isBusy() && !m_planning.isBusy() && !m_pause.isActive();
    }

signals:
    void aboutToRun();
    void reported(wb::Document* document);
    void runningChanged();
    /// `failure` is "" if the document has its speed now.
    void timed(const QString& failure);
    void swept(wb::Document* document, const wb::Sweep& sweep, const QString& failure);
    void progressed(double fraction);
    void programStarted(const std::shared_ptr<wb::ProgramInput>& input);
    void printed(const std::string& text, bool isError);
    void surveyed(const wb::GpuSurvey& survey);

private:
    Request requestFor(Request::Goal goal) const;
    void start(Request::Goal goal, bool mayRunHostCode = false);
    Supervision supervisionFor(const std::stop_token& stop);
    void onPause();
    void followUp();
    void time(Document* document, double seconds);

    Engine& m_engine;
    std::function<std::vector<Source>()> m_unsavedFiles;
    Settings m_settings;
    QPointer<Document> m_document;
    QMetaObject::Connection m_edits;
    QTimer m_pause;
    QTimer m_firstPaint; ///< Checks and timing take every core, so they wait until the result is on the screen.
    QPointer<Document> m_justRun;
    Replayer m_replayer;
    Replayer m_trafficReplayer; ///< So that a timing does not wait for the checks.
    LatestJob m_checking;
    LatestJob m_timing;
    LatestJob m_planning;
    LatestJob m_running;
    LatestJob m_surveying;
};
} // namespace wb
