int is_adult(int age) {
    return age > 18;
}
