/* Preloaded into every process of the cluster, to do what Hadoop has no setting for:
 * listen on loopback only, and on Linux have no dealings with the other accounts of this machine. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <netinet/in.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>
#ifdef __linux__
#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#endif

typedef union {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
    struct sockaddr_storage room;
} address;

static bool is_tcp(int fd) {
    address local;
    int type = 0;
    socklen_t type_size = sizeof type, local_size = sizeof local;
    if (getsockopt(fd, SOL_SOCKET, SO_TYPE, &type, &type_size) || getsockname(fd, &local.any, &local_size)) return false;
    return type == SOCK_STREAM && (local.any.sa_family == AF_INET || local.any.sa_family == AF_INET6);
}

typedef int (*binder)(int, const struct sockaddr *, socklen_t);

/* UDP is left alone: a name look-up binds to the wildcard, and must reach its server. */
static int bind_to_loopback(binder real_bind, int fd, const struct sockaddr *wanted, socklen_t size) {
    address local = {};
    if (!wanted || size > sizeof local || !is_tcp(fd)) return real_bind(fd, wanted, size);
    memcpy(&local, wanted, size);
    if (local.any.sa_family == AF_INET && local.v4.sin_addr.s_addr == htonl(INADDR_ANY)) {
        local.v4.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    } else if (local.any.sa_family == AF_INET6 && IN6_IS_ADDR_UNSPECIFIED(&local.v6.sin6_addr)) {
        static constexpr unsigned char mapped_loopback[16] = {[10] = 0xff, 0xff, 127, 0, 0, 1};
        int v6_only = 0;
        socklen_t flag_size = sizeof v6_only;
        getsockopt(fd, IPPROTO_IPV6, IPV6_V6ONLY, &v6_only, &flag_size);
        memcpy(&local.v6.sin6_addr, v6_only ? in6addr_loopback.s6_addr : mapped_loopback, 16);
    }
    return real_bind(fd, &local.any, size);
}

#ifdef __APPLE__

static int guarded_bind(int fd, const struct sockaddr *wanted, socklen_t size) {
    return bind_to_loopback(bind, fd, wanted, size);
}

[[gnu::used, gnu::section("__DATA,__interpose")]] static const binder swap[2] = {guarded_bind, bind};

#else

int bind(int fd, const struct sockaddr *wanted, socklen_t size) {
    return bind_to_loopback((binder)dlsym(RTLD_NEXT, "bind"), fd, wanted, size);
}

static void copy_endpoint(const address *from, __be16 *port, __be32 *host) {
    bool v4 = from->any.sa_family == AF_INET;
    *port = v4 ? from->v4.sin_port : from->v6.sin6_port;
    memcpy(host, v4 ? (const void *)&from->v4.sin_addr : (const void *)&from->v6.sin6_addr, v4 ? 4 : 16);
}

/* The account whose socket at `theirs` is connected to `ours`, or listens if `ours` has no port. Or -1. */
static long holder_of(const address *theirs, const address *ours) {
    struct { struct nlmsghdr header; struct inet_diag_req_v2 socket; } question = {
        {.nlmsg_len = sizeof question, .nlmsg_type = SOCK_DIAG_BY_FAMILY, .nlmsg_flags = NLM_F_REQUEST},
        {.sdiag_family = theirs->any.sa_family, .sdiag_protocol = IPPROTO_TCP, .idiag_states = ~0U,
         .id.idiag_cookie = {INET_DIAG_NOCOOKIE, INET_DIAG_NOCOOKIE}},
    };
    struct inet_diag_sockid *id = &question.socket.id;
    copy_endpoint(theirs, &id->idiag_sport, id->idiag_src);
    copy_endpoint(ours, &id->idiag_dport, id->idiag_dst);

    struct { struct nlmsghdr header; struct inet_diag_msg socket; } answer;
    int kernel = socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG);
    if (kernel < 0) return -1;
    bool answered = send(kernel, &question, sizeof question, 0) == sizeof question
        && recv(kernel, &answer, sizeof answer, MSG_DONTWAIT) == sizeof answer
        && answer.header.nlmsg_type == SOCK_DIAG_BY_FAMILY;
    close(kernel);
    /* Lacking the connection, the kernel offers a listener on that port. A closed socket reads as root's. */
    if (!answered || answer.socket.id.idiag_dport != id->idiag_dport) return -1;
    if (answer.socket.idiag_inode == 0 && answer.socket.idiag_uid == 0) return -1;
    return answer.socket.idiag_uid;
}

/* Root can read the data anyway, and WSL relays a Windows browser's requests as root. */
static bool is_trusted(long uid) {
    const char *open_to_all = getenv("COURSE_ALLOW_OTHER_ACCOUNTS");
    return uid == 0 || uid == (long)geteuid() || (open_to_all && strcmp(open_to_all, "1") == 0);
}

static bool is_welcome(int fd) {
    address ours, theirs;
    socklen_t our_size = sizeof ours, their_size = sizeof theirs;
    if (!is_tcp(fd)) return true;
    bool is_named = !getsockname(fd, &ours.any, &our_size) && !getpeername(fd, &theirs.any, &their_size);
    return is_trusted(is_named ? holder_of(&theirs, &ours) : -1);
}

static bool is_loopback(const address *host) {
    const struct in6_addr *v6 = &host->v6.sin6_addr;
    if (host->any.sa_family == AF_INET) return ntohl(host->v4.sin_addr.s_addr) >> 24 == 127;
    return host->any.sa_family == AF_INET6
        && (IN6_IS_ADDR_LOOPBACK(v6) || (IN6_IS_ADDR_V4MAPPED(v6) && v6->s6_addr[12] == 127));
}

/* The conf folder lists the ports that the cluster keeps for its daemons. */
static bool is_clusters_port(int port) {
    const char *conf = getenv("HADOOP_CONF_DIR");
    char path[PATH_MAX];
    int listed = 0;
    snprintf(path, sizeof path, "%s/ports", conf ? conf : "/nonexistent");
    FILE *ports = fopen(path, "re");
    if (!ports) return false;
    while (fscanf(ports, "%d", &listed) == 1 && listed != port) continue;
    fclose(ports);
    return listed == port;
}

/* Anybody can listen on the port of a daemon that has stopped, and would be sent what was meant for it. */
int connect(int fd, const struct sockaddr *wanted, socklen_t size) {
    address server = {};
    if (wanted && size <= sizeof server) memcpy(&server, wanted, size);
    if (is_loopback(&server) && is_clusters_port(ntohs(server.v4.sin_port)) && is_tcp(fd)) {
        address nobody = server;
        nobody.v4.sin_port = 0; /* in the same place for IPv6 */
        long listener = holder_of(&server, &nobody);
        if (listener >= 0 && !is_trusted(listener)) {
            errno = ECONNREFUSED;
            return -1;
        }
    }
    return ((binder)dlsym(RTLD_NEXT, "connect"))(fd, wanted, size);
}

int accept4(int listener, struct sockaddr *peer, socklen_t *size, int flags) {
    int (*real_accept4)(int, struct sockaddr *, socklen_t *, int) = dlsym(RTLD_NEXT, "accept4");
    for (;;) { /* as if the stranger had never called: wait on, or say EAGAIN if the socket does not block */
        int fd = real_accept4(listener, peer, size, flags);
        if (fd < 0 || is_welcome(fd)) return fd;
        close(fd);
    }
}

int accept(int listener, struct sockaddr *peer, socklen_t *size) {
    return accept4(listener, peer, size, 0);
}

#endif
