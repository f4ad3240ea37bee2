#pragma once
#include "app/common/LatestJob.h"
#include "core/support/Files.h"

#include <QJsonArray>
#include <QLockFile>

namespace wb {
/// Keeps a window's open documents, unsaved text included, in a private file of its own. After the window has closed
/// or been killed, the next window to start takes them over.
class SessionStore {
public:
    static constexpr int version = 1;

    SessionStore();
    /// The documents of windows that are gone. Their files are removed once this window has saved its own.
    QJsonArray adoptOrphans();
    Result<> save(const QJsonArray& documents);
    void saveInBackground(const QJsonArray& documents, const std::function<void(const Error&)>& onFailure);

private:
    Result<> write(const QJsonArray& documents, uint64_t sequence);

    QString m_folder;
    QString m_file;
    QLockFile m_lock;
    std::vector<std::pair<QString, std::unique_ptr<QLockFile>>> m_adopted;
    std::mutex m_writing;
    uint64_t m_requested = 0;
    uint64_t m_written = 0;
    LatestJob m_job;
};
} // namespace wb
