#pragma once
#include "app/document/Document.h"
#include "app/document/SessionStore.h"

#include <QFileSystemWatcher>
#include <QTabWidget>
#include <QTimer>

namespace wb {
/// The open documents, and all that moves them to and from the disk. There is always at least one.
class DocumentTabs : public QTabWidget {
    Q_OBJECT
public:
    DocumentTabs();

    Document* current() const { return at(currentIndex()); }
    Document* newDocument(const QString& name = "untitled.cu");
    /// Goes to its tab if it is open already. Null, after a notice, if it cannot be read.
    Document* open(const Path& path, bool asCopy = false);
    /// Brings back the documents of earlier windows.
    void restoreSession();
    /// Keeps everything for the next start. If that fails, asks about each unsaved document; false if the user cancels.
    bool closeSession();

    /// Those that have a file on the disk, and other text.
    std::vector<Source> unsavedFiles() const;
    /// An open program of which this is a header or a further source. Null if there is none.
    Document* programWith(const Document& part) const;

    void askToOpen();
    bool save(Document* document);
    bool askToSaveAs(Document* document);
    bool close(Document* document);
    static QStringList recentFiles();

signals:
    void added(wb::Document* document);
    /// Something that the user should read, with an action that they may take.
    void notice(wb::Severity severity, const QString& text, const QString& action = {},
                const std::function<void()>& onAction = {});

private:
    Document* at(int index) const;
    QJsonArray snapshots() const;
    bool saveTo(Document* document, const Path& path);
    bool confirmDiscarding(Document* document);
    bool confirmOverwriting(Document* document);
    void noticeConflict(Document* document);
    void updateTab(Document* document);
    void watch(const Document* document);
    void noticeOutsideChanges();

    SessionStore m_session;
    QTimer m_sessionTimer;
    QFileSystemWatcher m_watcher;
};
} // namespace wb
