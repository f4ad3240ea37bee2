#pragma once
#include "app/document/TextFile.h"
#include "app/editor/SourceEditor.h"
#include "core/insight/FollowUp.h"
#include "core/insight/Speed.h"
#include "core/launch/LaunchFile.h"

#include <QJsonObject>

namespace wb {

/// One tab: a source with its launches, and the latest that is known about them.
class Document : public QObject {
    Q_OBJECT
public:
    /// An unsaved one, which belongs to `editor`.
    Document(SourceEditor* editor, const QString& name);

    SourceEditor* editor() const { return m_editor; }
    const Path& path() const { return m_path; }
    QString name() const;
    bool isOnDisk() const { return m_isOnDisk; }
    bool isModified() const;

    /// With `asCopy`, it stays an unsaved document. An unreadable launch file is no failure: see launchFileProblem().
    Result<> load(const Path& path, bool asCopy);
    Result<> saveAs(const Path& path);
    /// Why the launch file could not be read, or "". Such a file is never overwritten.
    const std::string& launchFileProblem() const { return m_launchFileProblem; }
    /// The source or the launch file, if another program has changed it since it was loaded or saved here.
    std::optional<Path> changedFile() const;
    /// Loads what has changed, as far as that loses nothing. Tells whether that was all.
    bool takeOutsideChanges();
    /// Drops what is unsaved.
    void reload();

    QJsonObject snapshot() const;
    void restore(const QJsonObject& snapshot);
    static Path pathIn(const QJsonObject& snapshot);

    const LaunchSpec& launch() const { return m_launches.selected; }
    void setLaunch(const LaunchSpec& launch);
    void setLaunchField(const std::string& key, const std::string& text);
    /// Becomes an unsaved copy of `origin`'s text, beside it, with this launch.
    void adopt(const Document& origin, const LaunchSpec& launch);
    void selectKernel(const std::string& kernel);
    /// Rises with each edit of the text or the launch.
    int revision() const { return m_revision; }
    /// Counts as an edit: something else that results depend on has changed.
    void touch();
    Request request(Request::Goal goal) const;

    /// Returns false if the report was for another launch than its kernel has, so that it must be asked for again.
    bool accept(const ReportPointer& report, int revision);
    /// These two come later than the run, and count only if it is still the latest.
    void acceptFollowUp(const ReportPointer& run, const FollowUp& followUp);
    void acceptSpeed(const ReportPointer& run, const Speed& speed);
    void replaceFindings(const Findings& findings);
    const Findings& findings() const { return m_findings; }
    bool isJustPasted() const { return m_pasteRevision == m_revision; }
    bool areFindingsCurrent() const { return m_findingsRevision == m_revision; }
    const ReportPointer& latestPlan() const { return m_latestPlan; } ///< The latest that has a launch.
    const ReportPointer& latestRun() const { return m_latestRun; }   ///< The latest that has buffers or output.
    const std::string& checkAccount() const { return m_checkAccount; }
    const std::optional<Speed>& speed() const { return m_speed; }
    /// Of the same kernel on the same device, before the edit that the latest run has in it.
    std::optional<Timing> timingBeforeEdit() const;
    bool isRunStale() const { return m_runRevision != m_revision; }

signals:
    void edited();
    void stateChanged(); ///< Its name, or whether it is modified.

private:
    struct TimedEdit {
        int revision = -1;
        std::string subject;
        Timing timing;
    };
    struct DiskTimes {
        qint64 source = 0;
        qint64 launch = 0;
        bool operator==(const DiskTimes&) const = default;
    };
    DiskTimes diskTimes() const;
    bool hasUnsavedLaunch() const;
    void onReplacedByPaste();

    SourceEditor* m_editor;
    Path m_path;
    bool m_isOnDisk = false;
    bool m_isRestored = false; ///< It differs from its file in a way that the undo history does not know.
    TextFile m_format;
    DiskTimes m_knownTimes;
    LaunchFile m_launches;
    LaunchFile m_savedLaunches;
    std::string m_launchFileProblem;
    int m_pasteRevision = -1;
    int m_revision = 0;
    int m_runRevision = -1;
    int m_findingsRevision = -1;
    Findings m_findings;
    ReportPointer m_latestPlan;
    ReportPointer m_latestRun;
    std::string m_checkAccount;
    std::optional<Speed> m_speed;
    std::array<TimedEdit, 2> m_timedEdits; ///< The latest is the second.
};
} // namespace wb
