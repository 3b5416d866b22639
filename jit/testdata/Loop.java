public class Loop {
    static int late;

    static int weigh(int i) {
        switch (i % 8) {
            case 0: return 100 / (i | 1);
            case 1: return 3;
            case 2: return 5;
            case 3: return 7;
            case 4: return i < 5000 ? 11 : ++late;
            default: return i * 13;
        }
    }

    public static void main(String[] args) {
        int sum = 0;
        for (int i = 0; i < 10_000; i++) sum += weigh(i);
        System.out.println(sum);
    }
}
