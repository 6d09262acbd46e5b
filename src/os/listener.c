#include "os/listener.h"

#include "os/descriptor.h"
#include "os/kernel.h"
#include "os/process_tree.h"

#include <fcntl.h>
#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

bool address_is_internet(const SocketAddress *address) {
    return address->any.sa_family == AF_INET || address->any.sa_family == AF_INET6;
}

bool address_is_local(const SocketAddress *address) {
    const struct in6_addr *wide = &address->v6.sin6_addr;
    bool is_wide = address->any.sa_family == AF_INET6;
    if (is_wide && !IN6_IS_ADDR_V4MAPPED(wide))
        return IN6_IS_ADDR_LOOPBACK(wide) || IN6_IS_ADDR_UNSPECIFIED(wide);
    uint32_t host = ntohl(is_wide ? wide->s6_addr32[3] : address->v4.sin_addr.s_addr);
    return host == INADDR_ANY || host >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
}

uint16_t address_port(const SocketAddress *address) {
    return ntohs(address->any.sa_family == AF_INET6 ? address->v6.sin6_port : address->v4.sin_port);
}

static bool lacks_socket(void *wanted, pid_t process) {
    char text[48];
    snprintf(text, sizeof text, "/proc/%d/fd", process);
    FolderReader listing = {.folder = open(text, O_RDONLY | O_DIRECTORY | O_CLOEXEC)};
    bool lacks = true;
    for (const char *name; lacks && (name = folder_reader_next(&listing));) {
        ssize_t size = readlinkat(listing.folder, name, text, sizeof text);
        lacks = size <= 0 || !str_is((Str){text, (size_t)size}, wanted);
    }
    descriptor_close(&listing.folder);
    return lacks;
}

// Two listeners may share a port on different addresses. A test's own must then work.
static void consider(ListenerKind *kind, unsigned long inode) {
    char link[48];
    snprintf(link, sizeof link, "socket:[%lu]", inode);
    if (*kind != LISTENER_OWN)
        *kind = process_tree_is_known() && process_tree_visit(getpid(), lacks_socket, link)
                    ? LISTENER_FOREIGN
                    : LISTENER_OWN;
}

static void search_table(const char *table, uint16_t port, ListenerKind *kind) {
    enum { LOCAL_ADDRESS = 1, STATE = 3, INODE = 9 };
    KernelFile lines;
    kernel_file_open(&lines, "/proc/net/%s", table);
    for (const char *line; (line = kernel_file_next(&lines, '\n'));) {
        const char *colon = strchr(words_skip(line, LOCAL_ADDRESS), ':');
        long state = strtol(words_skip(line, STATE), NULL, 16);
        if (colon && strtoul(colon + 1, NULL, 16) == port &&
            (table[0] == 'u' || state == TCP_LISTEN))
            consider(kind, strtoul(words_skip(line, INODE), NULL, 10));
    }
    descriptor_close(&lines.file);
}

// Reading /proc/net/tcp takes some 10 ms, and asking for the listeners alone a hundredth of that.
// False when the kernel does not answer.
static bool ask_for_listeners(uint8_t family, uint16_t port, ListenerKind *kind) {
    struct {
        struct nlmsghdr header;
        struct inet_diag_req_v2 body;
    } request = {
        {sizeof request, SOCK_DIAG_BY_FAMILY, NLM_F_REQUEST | NLM_F_DUMP},
        {family, IPPROTO_TCP, .idiag_states = 1 << TCP_LISTEN, .id.idiag_sport = htons(port)}};
    int kernel = socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG);
    char replies[8192];
    ssize_t size = write(kernel, &request, sizeof request);
    struct nlmsghdr header = {.nlmsg_type = SOCK_DIAG_BY_FAMILY};
    int32_t failure = 0;
    while (size > 0 && header.nlmsg_type == SOCK_DIAG_BY_FAMILY) {
        size = read(kernel, replies, sizeof replies);
        for (ssize_t at = 0; at < size; at += NLMSG_ALIGN(header.nlmsg_len)) {
            struct inet_diag_msg found;
            memcpy(&header, replies + at, sizeof header);
            if (header.nlmsg_type != SOCK_DIAG_BY_FAMILY) {
                memcpy(&failure, replies + at + sizeof header, sizeof failure);
                break;
            }
            memcpy(&found, replies + at + sizeof header, sizeof found);
            consider(kind, found.idiag_inode);
        }
    }
    descriptor_close(&kernel);
    return header.nlmsg_type == NLMSG_DONE && failure == 0;
}

// The table shows each NUL of a name as @.
static void search_abstract(const SocketAddress *address, ListenerKind *kind) {
    enum { INODE = 6, NAME = 7 };
    KernelFile lines;
    kernel_file_open(&lines, "/proc/net/unix");
    for (const char *line; (line = kernel_file_next(&lines, '\n'));) {
        const char *name = words_skip(line, NAME);
        size_t size = strlen(name);
        bool is_same = name[0] == '@';
        for (size_t i = 0; is_same && i < sizeof address->file.sun_path; i++) {
            char wanted = address->file.sun_path[i];
            is_same = (i < size ? name[i] : '@') == (wanted ? wanted : '@');
        }
        unsigned long inode = strtoul(words_skip(line, INODE), NULL, 10);
        if (is_same && inode)
            consider(kind, inode);
    }
    descriptor_close(&lines.file);
}

ListenerKind listener_at(const SocketAddress *address) {
    ListenerKind kind = LISTENER_NONE;
    if (!address_is_internet(address)) {
        search_abstract(address, &kind);
        return kind;
    }
    uint16_t port = address_port(address);
    for (int wide = 0; port && wide < 2 && kind != LISTENER_OWN; wide++) {
        if (address->is_datagram)
            search_table(wide ? "udp6" : "udp", port, &kind);
        else if (!ask_for_listeners(wide ? AF_INET6 : AF_INET, port, &kind))
            search_table(wide ? "tcp6" : "tcp", port, &kind);
    }
    return kind;
}
